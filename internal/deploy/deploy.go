// Package deploy brings Hop's stack up to date, in as many passes as that takes.
package deploy

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"strings"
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

// globalRegion is the only one in which CloudFront's certificates and log deliveries can be made.
const globalRegion = "us-east-1"

// Companion returns the name of a small stack in us-east-1 that serves n.
func (n Name) Companion(purpose string) Name {
	return Name{Stack: n.Stack + "-" + n.Region + "-" + purpose, Region: globalRegion}
}

// Run deploys p. After a failure, running it again carries on.
func Run(ctx context.Context, cloud Cloud, p Plan) (Stack, error) {
	old, err := cloud.Describe(ctx, p.Name)
	if err != nil && !errors.Is(err, ErrNoStack) {
		return Stack{}, err
	}
	changes := Values{}
	maps.Copy(changes, p.Parameters)
	if secret, given := changes["OriginSecret"]; secret == "" && (given || old.Outputs["OriginIsGuarded"] != "true") {
		changes["OriginSecret"] = rand.Text()
	}
	next := Values{}
	maps.Copy(next, old.Parameters)
	maps.Copy(next, changes)
	for _, prepare := range []func(context.Context, Cloud, Name, Values, Values) error{issueCertificate, makeWebACL} {
		if err := prepare(ctx, cloud, p.Name, next, changes); err != nil {
			return Stack{}, err
		}
	}
	stack, err := apply(ctx, cloud, p.Name, p.Template, changes)
	if assigned := stack.Outputs["AssignedUrl"]; err == nil && stack.Parameters["AssignedUrl"] != assigned {
		stack, err = apply(ctx, cloud, p.Name, p.Template, Values{"AssignedUrl": assigned})
	}
	if err != nil {
		return Stack{}, err
	}
	return stack, cloud.Apply(ctx, p.Name.Companion("logs"), "stacks/logs.yaml",
		Values{"DistributionArn": stack.Outputs["DistributionArn"], "LogBucket": stack.Outputs["LogBucket"]})
}

// Domains returns the names that a stack with these parameters answers on, its own first.
func (v Values) Domains() []string {
	return strings.FieldsFunc(v["DomainName"]+","+v["ExtraDomains"], func(r rune) bool { return r == ',' })
}

// issueCertificate adds a certificate to changes, if the stack will have domains without one.
func issueCertificate(ctx context.Context, cloud Cloud, name Name, next, changes Values) error {
	domains, zone := next.Domains(), next["HostedZoneId"]
	if len(domains) == 0 || next["CertificateArn"] != "" {
		return nil
	}
	if next["DomainName"] == "" {
		zone = ""
	}
	issued, err := apply(ctx, cloud, name.Companion("certificate"), "stacks/certificate.yaml",
		Values{"DomainName": domains[0], "OtherNames": strings.Join(domains[1:], ","), "HostedZoneId": zone})
	changes["IssuedCertificateArn"] = issued.Outputs["CertificateArn"]
	return err
}

// makeWebACL adds a web ACL to changes if the stack will have a rate limit, and else takes it away.
func makeWebACL(ctx context.Context, cloud Cloud, name Name, next, changes Values) (err error) {
	var made Stack
	if limit := next["WafRateLimit"]; limit != "" && limit != "0" {
		made, err = apply(ctx, cloud, name.Companion("waf"), "stacks/waf.yaml", Values{"RateLimit": limit})
	}
	changes["WebAclArn"] = made.Outputs["WebAclArn"]
	return err
}

func apply(ctx context.Context, cloud Cloud, name Name, template string, parameters Values) (Stack, error) {
	if err := cloud.Apply(ctx, name, template, parameters); err != nil {
		return Stack{}, err
	}
	return cloud.Describe(ctx, name)
}
