AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Hop, a URL shortener. Deploy it with `make deploy`.

# `make deploy` takes each parameter from the environment: CodeLength from HOP_CODE_LENGTH.
Parameters:
  AdminKey:
    Type: String
    NoEcho: true
    Default: ""
    Description: The operator's key. Leave it empty to have one made, of which the table keeps only a hash.
  OriginSecret:
    Type: String
    NoEcho: true
    Default: ""
    Description: What the cache in front of the API sends. Two values, with a comma, during a rotation.
  BaseUrl:
    Type: String
    Default: ""
    AllowedPattern: "|https?://[^/?#@ ]+[^?# ]*"
    Description: The prefix of short URLs, if it is not the stack's own address.
  AssignedUrl:
    Type: String
    Default: ""
    Description: The address that AWS gave this stack. A second pass sets it, since a reference would be circular.
  Public:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Whether anyone may create links.
  CodeLength:
    Type: Number
    Default: 7
    MinValue: 5
    MaxValue: 32
    Description: The length of a generated code.
  ClickRetentionDays:
    Type: Number
    Default: 90
    MinValue: 30
    MaxValue: 3650
    Description: How long single clicks are kept. Totals are kept for good.
  LogLevel:
    Type: String
    Default: info
    AllowedValues: [debug, info, warn, error]
    Description: debug adds a line for every redirect.
  LogRetentionDays:
    Type: Number
    Default: 14
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 180, 365]
    Description: How long the functions' log is kept.
  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
    Description: What the functions were built for.

Conditions:
  HasBaseUrl: !Not [!Equals [!Ref BaseUrl, ""]]
  HasAdminKey: !Not [!Equals [!Ref AdminKey, ""]]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    MemorySize: 256
    Timeout: 10
    LoggingConfig:
      LogGroup: !Ref Log
      LogFormat: JSON
      ApplicationLogLevel: TRACE # LogLevel decides
      SystemLogLevel: WARN # Lambda's three lines per request would cost more than a redirect's compute
    Environment:
      Variables:
        HOP_TABLE: !Ref Table
        HOP_DYNAMODB_ENDPOINT: "" # `sam local` overrides only what is declared
        HOP_LOG_LEVEL: !Ref LogLevel
        HOP_CLICK_RETENTION_DAYS: !Ref ClickRetentionDays

Resources:
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: ipk, AttributeType: S}
        - {AttributeName: isk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: listing
          KeySchema:
            - {AttributeName: ipk, KeyType: HASH}
            - {AttributeName: isk, KeyType: RANGE}
          Projection: {ProjectionType: ALL}
      StreamSpecification: {StreamViewType: NEW_IMAGE}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      SSESpecification: {SSEEnabled: true}

  Log:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  # What a function gave up on, until `hop replay` takes it.
  FailureBucket:
    Type: AWS::S3::Bucket
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      PublicAccessBlockConfiguration: {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      LifecycleConfiguration:
        Rules:
          - {Status: Enabled, ExpirationInDays: 14} # under the 30 days for which a batch remembers that it was counted

  Api:
    Type: AWS::Serverless::HttpApi

  CreateFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Description: Makes links
      CodeUri: .
      Environment:
        Variables:
          HOP_ORIGIN_SECRET: !Ref OriginSecret
          HOP_ADMIN_KEY: !Ref AdminKey
          HOP_BASE_URL: !If [HasBaseUrl, !Ref BaseUrl, !Ref AssignedUrl]
          HOP_PUBLIC: !Ref Public
          HOP_CODE_LENGTH: !Ref CodeLength
      Events:
        Shorten: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /api/shorten}}
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringLike: {dynamodb:LeadingKeys: ["link#*", "config#secret", "config#admin"]}
            - Effect: Allow
              Action: [dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringLike: {dynamodb:LeadingKeys: ["link#*", "config#secret"]}

  RedirectFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Description: Answers visits to short links
      CodeUri: .
      MemorySize: 128 # it mostly waits for the table
      Timeout: 5
      Environment:
        Variables:
          HOP_ORIGIN_SECRET: !Ref OriginSecret
      Events:
        Default: {Type: HttpApi, Properties: {ApiId: !Ref Api}}
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringLike: {dynamodb:LeadingKeys: ["link#*", "config#secret"]}
            - Effect: Allow
              Action: [dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringLike: {dynamodb:LeadingKeys: ["clicks#*"]}

  StatsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Description: Answers for info, stats, health and the OpenAPI document
      CodeUri: .
      Timeout: 25
      Environment:
        Variables:
          HOP_ORIGIN_SECRET: !Ref OriginSecret
          HOP_ADMIN_KEY: !Ref AdminKey
          HOP_BASE_URL: !If [HasBaseUrl, !Ref BaseUrl, !Ref AssignedUrl]
      Events:
        Info: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/api/info/{code}"}}
        Stats: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/api/stats/{code}"}}
        OpenApi: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/openapi.json}}
        Health: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /health}}
        HealthHead: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: HEAD, Path: /health}}
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringLike: {dynamodb:LeadingKeys: ["link#*", "stats#*", "config#admin", "config#health"]}
            - Effect: Allow
              Action: [dynamodb:Query]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringLike: {dynamodb:LeadingKeys: ["stats#*"]}

  AggregateFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Description: Adds click batches to the rollups
      CodeUri: .
      Timeout: 120
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:BatchGetItem, dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringLike: {dynamodb:LeadingKeys: ["clicks#*", "stats#*"]}
            - Effect: Allow
              Action: [dynamodb:DescribeStream, dynamodb:GetRecords, dynamodb:GetShardIterator, dynamodb:ListStreams]
              Resource: !GetAtt Table.StreamArn
            - Effect: Allow
              Action: [s3:PutObject, s3:ListBucket]
              Resource: [!GetAtt FailureBucket.Arn, !Sub "${FailureBucket.Arn}/*"]

  # Not a SAM event, which would attach a managed policy for every stream in the account.
  ClickStream:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref AggregateFunction
      EventSourceArn: !GetAtt Table.StreamArn
      StartingPosition: TRIM_HORIZON
      BatchSize: 1000
      MaximumBatchingWindowInSeconds: 1
      FilterCriteria:
        Filters:
          - Pattern: '{"dynamodb": {"NewImage": {"topic": {"S": ["clicks"]}}}}'
      FunctionResponseTypes: [ReportBatchItemFailures]
      BisectBatchOnFunctionError: true
      MaximumRetryAttempts: 10
      MaximumRecordAgeInSeconds: 43200 # the stream forgets after 24 hours, and tells nobody
      DestinationConfig:
        OnFailure: {Destination: !GetAtt FailureBucket.Arn}

Outputs:
  Url:
    Description: Where Hop answers
    Value: !If [HasBaseUrl, !Ref BaseUrl, !Sub "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}"]
  AssignedUrl:
    Description: The value for the parameter of this name
    Value: !Sub "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}"
  AdminKeySource:
    Value: !If [HasAdminKey, parameter, table]
  Table:
    Value: !Ref Table
  FailureBucket:
    Value: !Ref FailureBucket
  Log:
    Value: !Ref Log
