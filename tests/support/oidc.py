import time
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class Provider:
    """An OIDC provider, as an `Endpoint`'s `respond`. It vouches at once for whoever `email` names."""

    def __init__(self, address):
        self.url, self.email = f"http://{address}", ""
        self._key, self._nonce = RSAKey.generate_key(2048, auto_kid=True), ""

    def __call__(self, request):
        path, query = urlsplit(request)[2:4] if isinstance(request, str) else ("/token", "")
        asked, now = dict(parse_qsl(query)), int(time.time())
        if path == "/authorize":
            self._nonce = asked["nonce"]
            return (
                302,
                b"",
                {"Location": f"{asked['redirect_uri']}?{urlencode({'code': 'c', 'state': asked['state']})}"},
            )
        if path == "/token":
            claims = {"iss": self.url, "aud": "patchbay", "iat": now, "exp": now + 600, "nonce": self._nonce}
            signed = jwt.encode(
                {"alg": "RS256", "kid": self._key.kid}, claims | {"sub": "1", "email": self.email}, self._key
            )
            return 200, {"access_token": "a", "token_type": "Bearer", "id_token": signed}
        if path == "/keys":
            return 200, {"keys": [self._key.as_dict(private=False)]}
        places = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        return 200, {"issuer": self.url} | {name: f"{self.url}/{place}" for name, place in places.items()}
