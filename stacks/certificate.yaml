AWSTemplateFormatVersion: "2010-09-09"
Description: The certificate of Hop's domains. `make deploy` puts this in us-east-1.

Parameters:
  DomainName: {Type: String}
  OtherNames: {Type: String, Default: ""}
  HostedZoneId: {Type: String, Default: ""}

Conditions:
  HasOthers: !Not [!Equals [!Ref OtherNames, ""]]
  HasZone: !Not [!Equals [!Ref HostedZoneId, ""]]

Resources:
  # The stack waits until each record that its events name is in DNS. A zone takes care of the first domain's.
  Certificate:
    Type: AWS::CertificateManager::Certificate
    UpdateReplacePolicy: Retain # the distribution uses the old one until its own update, which comes later
    DeletionPolicy: Delete
    Properties:
      DomainName: !Ref DomainName
      SubjectAlternativeNames: !If [HasOthers, !Split [",", !Ref OtherNames], !Ref AWS::NoValue]
      ValidationMethod: DNS
      DomainValidationOptions: !If [HasZone, [{DomainName: !Ref DomainName, HostedZoneId: !Ref HostedZoneId}], !Ref AWS::NoValue]

Outputs:
  CertificateArn:
    Value: !Ref Certificate
