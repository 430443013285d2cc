package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/weft/weft/daemon/internal/ops"
	"github.com/weft/weft/daemon/internal/pluginhost"
	"github.com/weft/weft/daemon/internal/source"
	"github.com/weft/weft/daemon/internal/tuning"
	"github.com/weft/weft/plugins/aiprompt"
	"github.com/weft/weft/plugins/httpnode"
	"github.com/weft/weft/plugins/loadfile"
	"github.com/weft/weft/plugins/message"
	"github.com/weft/weft/plugins/salesforce"
	"github.com/weft/weft/plugins/schema"
	"github.com/weft/weft/plugins/script"
	"github.com/weft/weft/plugins/sqlexec"
	"github.com/weft/weft/plugins/sqlquery"
	"github.com/weft/weft/plugins/sqlwrite"
	"github.com/weft/weft/plugins/staticdata"
	"github.com/weft/weft/plugins/template"
	"github.com/weft/weft/plugins/trigger"
	"github.com/weft/weft/plugins/writefile"
	"github.com/weft/weft/sdk"
)

// pluginArgument, and then a type's name, makes this binary serve one of its bundled plugins.
const pluginArgument = "serve-plugin"

var bundled = []struct {
	define func() sdk.NodeType
	// Checking settings that are code means parsing it, which is kept out of the host's process as running it is.
	// Such a node also has a process to itself, whose memory it watches.
	parsesCode bool
}{
	{define: loadfile.Type},
	{define: writefile.Type},
	{define: staticdata.Type},
	{define: trigger.Type},
	{define: schema.Type},
	{define: sqlquery.Type},
	{define: sqlwrite.Type},
	{define: sqlexec.Type},
	{define: httpnode.Type},
	{define: salesforce.Type},
	{define: message.Type, parsesCode: true},
	{define: aiprompt.Type, parsesCode: true},
	{define: script.Type, parsesCode: true},
	{define: template.Type, parsesCode: true},
}

func servePlugin(name string) {
	if name == script.Type().Spec.Type {
		time.Local = time.UTC // a script's Date follows this, and no table may depend on the machine's zone
	}
	for _, plugin := range bundled {
		if typ := plugin.define(); typ.Spec.Type == name {
			if plugin.parsesCode {
				tuning.ForPlugin()
			} else {
				tuning.ForBundledNodes()
			}
			sdk.Serve(typ)
			return
		}
	}
	fmt.Fprintf(os.Stderr, "weft: there is no bundled plugin %q\n", name)
	os.Exit(exitInvalid)
}

func bundledCommand(typ string) (pluginhost.Command, error) {
	self, err := os.Executable()
	if err != nil {
		return pluginhost.Command{}, exit{exitFailed, fmt.Errorf("cannot find its own program to start plugins with: %w", err)}
	}
	return pluginhost.Command{Path: self, Args: []string{pluginArgument, typ}, Bundled: true}, nil
}

// ownTypes returns the built-in types and the bundled ones.
func ownTypes() ([]sdk.NodeType, error) {
	types := ops.Types()
	for _, plugin := range bundled {
		typ := plugin.define()
		command, err := bundledCommand(typ.Spec.Type)
		if err != nil {
			return nil, err
		}
		typ.Spec.KnowsDatetime = true
		if plugin.parsesCode {
			types = append(types, command.Remote(typ.Spec))
		} else {
			command.Pool = new(pluginhost.Pool)
			types = append(types, source.Guard(command.RunRemotely(typ)))
		}
	}
	return types, nil
}

// nodeTypes adds those of the plugins folder, if one is given.
func nodeTypes(ctx context.Context, pluginsFolder string, log *slog.Logger) ([]sdk.NodeType, error) {
	own, err := ownTypes()
	if err != nil || pluginsFolder == "" {
		return own, err
	}
	return pluginhost.NewCatalog(ctx, pluginsFolder, own, log).Types(), nil
}
