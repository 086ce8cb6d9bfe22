// Package deploy brings Hop's stack up to date, in as many passes as that takes.
package deploy

import (
	"context"
	"errors"
)

// ErrNoStack means that there is no stack of that name.
var ErrNoStack = errors.New("there is no such stack")

// Values is a stack's parameters or outputs, by name.
type Values map[string]string

// Name names a stack.
type Name struct{ Stack, Region string }

// Stack is a deployed stack. A secret parameter reads as asterisks.
type Stack struct{ Parameters, Outputs Values }

// Cloud is CloudFormation.
type Cloud interface {
	// Describe returns the stack, or ErrNoStack.
	Describe(ctx context.Context, name Name) (Stack, error)
	// Apply creates or updates the stack. A parameter that is not given keeps its value.
	Apply(ctx context.Context, name Name, template string, parameters Values) error
}

// Plan is a deploy as the operator asks for it.
type Plan struct {
	Name Name
	// Template is the path of the template that `sam build` wrote.
	Template   string
	Parameters Values
}

// Run deploys p. After a failure, running it again carries on.
func Run(ctx context.Context, cloud Cloud, p Plan) (Stack, error) {
	if _, err := cloud.Describe(ctx, p.Name); err != nil && !errors.Is(err, ErrNoStack) {
		return Stack{}, err
	}
	stack, err := apply(ctx, cloud, p.Name, p.Template, p.Parameters)
	if assigned := stack.Outputs["AssignedUrl"]; err == nil && stack.Parameters["AssignedUrl"] != assigned {
		return apply(ctx, cloud, p.Name, p.Template, Values{"AssignedUrl": assigned})
	}
	return stack, err
}

func apply(ctx context.Context, cloud Cloud, name Name, template string, parameters Values) (Stack, error) {
	if err := cloud.Apply(ctx, name, template, parameters); err != nil {
		return Stack{}, err
	}
	return cloud.Describe(ctx, name)
}
