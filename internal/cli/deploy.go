package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"hop/internal/config"
	"hop/internal/deploy"
	"hop/internal/rules"
	"hop/internal/stack"
	"hop/internal/store"
)

func deployCommand() *cobra.Command {
	var plan deploy.Plan
	cmd := &cobra.Command{
		Use:   "deploy",
		Short: "Deploy what `sam build` has built; `make deploy` runs both",
		Long: "Deploy what `sam build` has built; `make deploy` runs both. Each template parameter comes from\n" +
			"its HOP_* variable, and keeps its value from the last deploy if that is not set.",
		Example: "  HOP_PUBLIC=false make deploy",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runDeploy(cmd, plan) },
	}
	cmd.Flags().StringVar(&plan.Name.Stack, "stack", "hop", "the stack's `name`")
	cmd.Flags().StringVar(&plan.Template, "template", ".aws-sam/build/template.yaml", "the `file` that sam build wrote")
	return cmd
}

func runDeploy(cmd *cobra.Command, plan deploy.Plan) error {
	ctx := cmd.Context()
	// A setting that the functions would refuse must not reach them.
	_, err := config.Load(os.Environ())
	if err != nil {
		return err
	}
	if plan.Parameters, err = parametersFromEnvironment(plan.Template); err != nil {
		return err
	}
	var r remote
	if r.config, err = awsConfig(ctx); err != nil {
		return err
	}
	plan.Name.Region = r.config.Region
	if r.stack, err = deploy.Run(ctx, deploy.SAM{Config: r.config, Progress: cmd.ErrOrStderr()}, plan); err != nil {
		return err
	}
	for _, domain := range r.stack.Parameters.Domains() {
		if p := r.stack.Parameters; domain != p["DomainName"] || p["HostedZoneId"] == "" {
			cmd.Printf("In your DNS, point %s to %s\n", domain, strings.TrimPrefix(p["AssignedUrl"], "https://"))
		}
	}
	if plan.Parameters["WafRateLimit"] == "0" {
		cmd.Printf("If there is a stack %s in us-east-1, delete it: it costs money even unused.\n", plan.Name.Companion("waf").Stack)
	}
	r.connect(r.stack.Outputs["Table"], "")
	signIn, err := signInHelp(ctx, store.New(r.table), r.stack.Outputs["AdminKeySource"] == "parameter")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Hop is running at %s\n%s\n", r.stack.Outputs["Url"], signIn)
	return err
}

// parametersFromEnvironment gives a variable that is set but empty the template's default, and domains their punycode.
func parametersFromEnvironment(templatePath string) (deploy.Values, error) {
	template, err := stack.Read(templatePath)
	values := deploy.Values{}
	for name, parameter := range template.Parameters {
		if value, ok := os.LookupEnv(stack.Variable(name)); ok {
			values[name] = cmp.Or(strings.TrimSpace(value), parameter.Default)
		}
	}
	for _, name := range []string{"DomainName", "ExtraDomains"} {
		if typed, given := values[name]; given && err == nil {
			var hosts []string
			if hosts, err = rules.Hosts(strings.Split(typed, ",")); err != nil {
				return nil, fmt.Errorf("%s: %w", stack.Variable(name), err)
			}
			values[name] = strings.Join(hosts, ",")
		}
	}
	return values, err
}
