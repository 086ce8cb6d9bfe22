package deploy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"go.yaml.in/yaml/v3"
)

// SAM implements Cloud with the SAM CLI, run in the current folder for its samconfig.toml.
type SAM struct {
	Config aws.Config
	// Progress takes what the SAM CLI prints.
	Progress io.Writer
}

// Describe implements Cloud.
func (s SAM) Describe(ctx context.Context, name Name) (Stack, error) {
	client := cloudformation.NewFromConfig(s.Config, func(o *cloudformation.Options) { o.Region = name.Region })
	out, err := client.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &name.Stack})
	// CloudFormation has no error code for a missing stack. One in review has only a change set.
	if err != nil && strings.Contains(err.Error(), "does not exist") || err == nil && out.Stacks[0].StackStatus == types.StackStatusReviewInProgress {
		err = ErrNoStack
	}
	if err != nil {
		return Stack{}, fmt.Errorf("find stack %s in %s: %w", name.Stack, name.Region, err)
	}
	found := out.Stacks[0]
	if found.StackStatus == types.StackStatusRollbackComplete {
		return Stack{}, fmt.Errorf("stack %[1]s failed to be created: remove it with `sam delete --stack-name %[1]s --region %[2]s`, and deploy again", name.Stack, name.Region)
	}
	stack := Stack{Parameters: Values{}, Outputs: Values{}}
	for _, p := range found.Parameters {
		stack.Parameters[aws.ToString(p.ParameterKey)] = aws.ToString(p.ParameterValue)
	}
	for _, o := range found.Outputs {
		stack.Outputs[aws.ToString(o.OutputKey)] = aws.ToString(o.OutputValue)
	}
	return stack, nil
}

// Apply implements Cloud. The parameters go by file, since other users can read a command line.
func (s SAM) Apply(ctx context.Context, name Name, template string, parameters Values) (err error) {
	dir, err := os.MkdirTemp("", "hop-deploy")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	file := filepath.Join(dir, "parameters.yaml")
	data, err := yaml.Marshal(parameters)
	if err == nil {
		err = os.WriteFile(file, data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("write the parameters: %w", err)
	}
	config, err := filepath.Abs("samconfig.toml")
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "sam", "deploy", "--config-file", config, "--template-file", template,
		"--stack-name", name.Stack, "--region", name.Region, "--parameter-overrides", "file://"+file)
	cmd.Stdout, cmd.Stderr = s.Progress, s.Progress
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("deploy stack %s: sam: %w", name.Stack, err)
	}
	return nil
}
