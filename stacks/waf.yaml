AWSTemplateFormatVersion: "2010-09-09"
Description: A rate limit in front of Hop's distribution. `make deploy` puts this in us-east-1.

Parameters:
  RateLimit:
    Type: Number
    Default: 3000
    MinValue: 10
    Description: Requests from one address in five minutes.

Resources:
  WebAcl:
    Type: AWS::WAFv2::WebACL
    Properties:
      Scope: CLOUDFRONT
      DefaultAction: {Allow: {}}
      VisibilityConfig: {MetricName: hop, CloudWatchMetricsEnabled: true, SampledRequestsEnabled: false}
      Rules:
        - Name: rate
          Priority: 0
          Statement:
            RateBasedStatement: {AggregateKeyType: IP, Limit: !Ref RateLimit, EvaluationWindowSec: 300}
          Action:
            Block: {CustomResponse: {ResponseCode: 429}}
          VisibilityConfig: {MetricName: hop-rate, CloudWatchMetricsEnabled: true, SampledRequestsEnabled: false}

Outputs:
  WebAclArn:
    Value: !GetAtt WebAcl.Arn
