package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/service"
)

func tokensCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "tokens", Short: "Add, list and revoke the tokens of the API and the canvas",
		Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(addTokenCommand(), listTokensCommand(), revokeCommand())
	return command
}

type roleFlags struct {
	roles  []string
	folder string
}

func (f *roleFlags) add(command *cobra.Command, fallback ...string) {
	command.Flags().StringArrayVar(&f.roles, "role", fallback, "viewer, analyst, operator or editor; as `ROLE`:FOLDER it may be repeated")
	command.Flags().StringVar(&f.folder, "folder", "", "give the role only for this `SUBFOLDER` of the workflows")
}

func (f *roleFlags) grants() (grants access.Grants, _ error) {
	if len(f.roles) == 0 {
		return nil, exit{exitInvalid, errors.New("give --role: viewer, analyst, operator or editor")}
	}
	for _, role := range f.roles {
		if f.folder != "" && strings.Contains(role, ":") {
			return nil, exit{exitInvalid, errors.New("give the folder in --role or in --folder, not both")}
		} else if f.folder != "" {
			role += ":" + f.folder
		}
		grant, err := access.ParseGrant(role)
		if err != nil {
			return nil, exit{exitInvalid, err}
		}
		grants = append(grants, grant)
	}
	return grants, nil
}

func addTokenCommand() *cobra.Command {
	var roles roleFlags
	var expires string
	command := onStore(&cobra.Command{
		Use: "add NAME --role ROLE", Short: "Print a new token, which cannot be shown again", Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, c client, args []string) error {
		grants, err := roles.grants()
		if err != nil {
			return err
		}
		expiresAt, err := parseExpiry(expires)
		if err != nil {
			return exit{exitInvalid, err}
		}
		token, err := c.AddToken(ctx, args[0], grants, expiresAt)
		if err != nil {
			return err
		}
		if grants.AllowSomewhere(access.Editor) {
			fmt.Fprintln(os.Stderr, "weft: an editor, even of one folder, can reach every secret and file that the daemon can")
		}
		return c.print(map[string]string{"name": args[0], "token": token}, token)
	})
	roles.add(command)
	command.Flags().StringVar(&expires, "expires", "", "when it ends: after a `LENGTH` of time such as 90d, or at a date (default never)")
	return command
}

func parseExpiry(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	at, _, err := service.ParseTime(text)
	if length, notLength := config.ParseDuration(text); notLength == nil {
		at, err = time.Now().Add(length), nil
	}
	if err != nil || !at.After(time.Now()) || at.UTC().Year() > 9999 {
		return at, fmt.Errorf("--expires takes a length of time such as 90d or 12h, or a date that is still to come, not %q", text)
	}
	return at, nil
}

func listTokensCommand() *cobra.Command {
	return onStore(&cobra.Command{
		Use: "list", Short: "List the tokens, and the sessions that are open", Args: cobra.NoArgs,
	}, func(ctx context.Context, c client, _ []string) error {
		credentials, err := c.Credentials(ctx)
		if err != nil {
			return err
		} else if c.asJSON {
			return printJSON(credentials)
		}
		rows := [][]string{{"NAME", "KIND", "ROLE", "MADE", "EXPIRES"}}
		for _, credential := range credentials {
			expires := credential.ExpiresAt.Format(time.RFC3339)
			if credential.ExpiresAt.IsZero() {
				expires = "never"
			} else if credential.ExpiresAt.Before(time.Now()) {
				expires = "expired"
			}
			rows = append(rows, []string{credential.Name, credential.Kind, credential.Grants.String(), credential.CreatedAt.Format(time.RFC3339), expires})
		}
		printColumns(os.Stdout, "lllll", rows)
		return nil
	})
}

func revokeCommand() *cobra.Command {
	return onStore(&cobra.Command{
		Use: "revoke NAME", Short: "End the token and the sessions that have a name", Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, c client, args []string) error {
		if err := c.Revoke(ctx, args[0]); err != nil {
			return err
		}
		return c.print(map[string]string{"name": args[0]}, args[0]+" is revoked")
	})
}
