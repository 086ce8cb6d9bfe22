AWSTemplateFormatVersion: "2010-09-09"
Description: Delivers the logs of Hop's distribution to its bucket. `make deploy` puts this in us-east-1.

Parameters:
  DistributionArn: {Type: String}
  LogBucket: {Type: String}

Resources:
  Source:
    Type: AWS::Logs::DeliverySource
    Properties:
      Name: !Sub ["hop-${Id}", {Id: !Select [1, !Split [/, !Ref DistributionArn]]}]
      LogType: ACCESS_LOGS
      ResourceArn: !Ref DistributionArn

  Destination:
    Type: AWS::Logs::DeliveryDestination
    Properties:
      Name: !Sub ["hop-${Id}", {Id: !Select [1, !Split [/, !Ref DistributionArn]]}]
      OutputFormat: json
      DestinationResourceArn: !Sub arn:${AWS::Partition}:s3:::${LogBucket}

  Delivery:
    Type: AWS::Logs::Delivery
    Properties:
      DeliverySourceName: !Ref Source
      DeliveryDestinationArn: !GetAtt Destination.Arn
      RecordFields:
        - timestamp(ms)
        - x-edge-request-id
        - x-edge-response-result-type
        - cs-method
        - cs-uri-stem # for the operator: ingest goes by the ticket
        - cs-uri-query
        - sc-status
        - sc-content-type
        - c-ip
        - c-country
        - cs(Referer)
        - cs(User-Agent)
