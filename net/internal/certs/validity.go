package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"
	"errors"
	"fmt"
	"time"
)

// checkDates says why a certificate is not valid at this moment.
func checkDates(c *x509.Certificate, now time.Time) error {
	switch {
	case now.After(c.NotAfter):
		return fmt.Errorf("the certificate expired on %s", c.NotAfter.Format(time.RFC3339))
	case now.Before(c.NotBefore):
		return fmt.Errorf("the certificate is not valid until %s", c.NotBefore.Format(time.RFC3339))
	}
	return nil
}

// checkPinnable says why browsers will not take a certificate by its hash.
func checkPinnable(c *x509.Certificate) error {
	if key, ok := c.PublicKey.(*ecdsa.PublicKey); !ok || key.Curve != elliptic.P256() {
		return errors.New("its key is not ECDSA P-256")
	}
	if c.NotAfter.Sub(c.NotBefore) > 14*day {
		return errors.New("it is valid for more than 14 days")
	}
	return nil
}
