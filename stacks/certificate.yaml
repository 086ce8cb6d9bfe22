AWSTemplateFormatVersion: "2010-09-09"
Description: The certificate of Hop's domain. `make deploy` puts this in us-east-1.

Parameters:
  DomainName: {Type: String}
  HostedZoneId: {Type: String, Default: ""}

Conditions:
  HasZone: !Not [!Equals [!Ref HostedZoneId, ""]]

Resources:
  # Without a zone, the stack waits until the record that its events name is in the domain's DNS.
  Certificate:
    Type: AWS::CertificateManager::Certificate
    Properties:
      DomainName: !Ref DomainName
      ValidationMethod: DNS
      DomainValidationOptions: !If [HasZone, [{DomainName: !Ref DomainName, HostedZoneId: !Ref HostedZoneId}], !Ref AWS::NoValue]

Outputs:
  CertificateArn:
    Value: !Ref Certificate
