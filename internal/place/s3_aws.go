package place

import (
	"cmp"
	"context"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// awsAccess is what AWS's own tools would use on this machine.
type awsAccess struct {
	credentials      *credentials.Credentials
	endpoint, region string
}

func loadAWS(ctx context.Context, profile, region string) (awsAccess, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(profile), config.WithRegion(region))
	if err != nil {
		return awsAccess{}, err
	}
	// Asking now tells a missing key from a refused one.
	if _, err := settings.Credentials.Retrieve(ctx); err != nil {
		return awsAccess{}, err
	}
	access := awsAccess{credentials: credentials.New(awsProvider{ctx, settings.Credentials}), endpoint: "https://s3.amazonaws.com"}
	if own := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), aws.ToString(settings.BaseEndpoint)); own != "" {
		// At Amazon a bucket need not be in the profile's region, so there the server is asked.
		access.endpoint, access.region = own, settings.Region
	}
	return access, nil
}

// awsProvider leaves it to AWS's library to keep and renew a role's key.
type awsProvider struct {
	ctx context.Context
	aws aws.CredentialsProvider
}

func (p awsProvider) Retrieve() (credentials.Value, error) {
	key, err := p.aws.Retrieve(p.ctx)
	return credentials.Value{AccessKeyID: key.AccessKeyID, SecretAccessKey: key.SecretAccessKey, SessionToken: key.SessionToken, SignerType: credentials.SignatureV4}, err
}

func (p awsProvider) RetrieveWithCredContext(*credentials.CredContext) (credentials.Value, error) {
	return p.Retrieve()
}

func (awsProvider) IsExpired() bool { return true }
