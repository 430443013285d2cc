package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/daemon/internal/config"
)

const downloadLimit = 10 * time.Minute

func installCommand() *cobra.Command {
	var checksum string
	command := &cobra.Command{
		Use:   "install FILE|URL",
		Short: "Put a plugin in the plugins folder, where a running daemon finds it",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			isURL := strings.HasPrefix(args[0], "https://") || strings.HasPrefix(args[0], "http://")
			if (isURL || command.Flags().Changed("sha256")) && !regexp.MustCompile(`^[0-9a-fA-F]{64}$`).MatchString(checksum) {
				return errors.New("give --sha256 with the 64 hex digits that the plugin's author publishes; a URL needs it")
			}
			folder, err := configuredFolder(command)
			if err != nil {
				return err
			}
			open := openFile
			if isURL {
				open = download
			}
			name, content, err := open(command.Context(), args[0])
			if err != nil {
				return exit{exitFailed, fmt.Errorf("nothing is installed: %w", err)}
			}
			defer content.Close()
			p, err := folder.Install(command.Context(), name, content, checksum)
			if err != nil {
				return exit{exitFailed, fmt.Errorf("%s is not installed: %w", name, err)}
			}
			fmt.Printf("installed %s, whose SHA-256 is %s\n", p.Path, p.Checksum)
			for _, spec := range p.Specs {
				fmt.Printf("  %s (%s)\n", spec.Type, spec.Role)
			}
			return nil
		},
	}
	config.AddFlags(command.Flags(), "plugins")
	command.Flags().StringVar(&checksum, "sha256", "", "refuse the plugin unless it has this `CHECKSUM`")
	return command
}

func openFile(_ context.Context, file string) (name string, _ io.ReadCloser, _ error) {
	content, err := os.Open(file)
	return filepath.Base(file), content, err
}

// download keeps the address out of its errors, since it may be signed.
func download(ctx context.Context, address string) (name string, _ io.ReadCloser, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", nil, errors.New("the URL is malformed")
	}
	if name = path.Base(request.URL.Path); !filepath.IsLocal(name) || name == "." || strings.Contains(name, `\`) {
		return "", nil, errors.New("the URL does not end in a file's name")
	}
	response, err := (&http.Client{Timeout: downloadLimit}).Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return "", nil, wrapped.Err
	} else if err != nil {
		return "", nil, err
	}
	if response.StatusCode != http.StatusOK {
		return "", nil, errors.Join(errors.New("the server answered "+response.Status), response.Body.Close())
	}
	return name, response.Body, nil
}
