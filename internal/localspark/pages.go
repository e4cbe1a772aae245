package localspark

// This file guards Spark's web pages, which show the text of queries. Those of the master and the workers cannot be turned
// off, so every page asks for a signature by a key that stays with the cluster. A browser cannot give one, and goes
// through a proxy that takes the cluster's token as a password.

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
)

var base64URL = base64.RawURLEncoding.EncodeToString

// signature returns a JSON Web Signature of nothing in particular, which is what Spark's JWSFilter asks for.
func signature(key []byte) string {
	signed := base64URL([]byte(`{"alg":"HS256"}`)) + "." + base64URL([]byte(`{"sub":"owner"}`))
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(signed))
	return signed + "." + base64URL(mac.Sum(nil))
}

// servePages asks for a password and not a cookie, which a browser would also send to every other port of the machine.
func (c *Cluster) servePages(port string) error {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return err
	}
	spark := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: net.JoinHostPort(loopback, port)})
	c.pages.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); subtle.ConstantTimeCompare([]byte(password), []byte(c.token)) == 0 {
			w.Header().Set("WWW-Authenticate", `Basic realm="Spark"`)
			http.Error(w, "Give any name, and the cluster's token as the password.", http.StatusUnauthorized)
			return
		}
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+signature(c.pageKey))
		spark.ServeHTTP(w, r)
	})
	go func() { _ = c.pages.Serve(listener) }() // until Stop
	c.UI = "http://" + listener.Addr().String()
	return nil
}
