"""An OpenID Connect issuer on loopback. PyJWT signs its tokens and writes its keys."""

import functools
import json
import time
import uuid

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from support.loopback import Handler, LoopbackService

AUDIENCE = "growler"
DISCOVERY = "/.well-known/openid-configuration"
KEYS = "/keys?tenant=1"

_CURVES = {"ES256": ec.SECP256R1, "ES384": ec.SECP384R1, "ES512": ec.SECP521R1}


@functools.cache
def rsa_key(bits=2048):
    """Always the same one, as they are slow to make."""
    return rsa.generate_private_key(65537, bits)


class Key:
    """`members` are added to its published form."""

    def __init__(self, algorithm="ES256", private=None, **members):
        curve = _CURVES.get(algorithm)
        self.algorithm = algorithm
        self.private = private or (ec.generate_private_key(curve()) if curve else rsa_key())
        self.id = uuid.uuid4().hex
        writer = jwt.get_algorithm_by_name(algorithm)
        self.published = writer.to_jwk(self.private.public_key(), as_dict=True)
        self.published.pop("key_ops", None)
        self.published |= {"kid": self.id, "use": "sig", "alg": algorithm} | members


def _without_nones(members):
    return {name: value for name, value in members.items() if value is not None}


class _Handler(Handler):
    def do_GET(self):
        self.read_body()
        status, document = self.server.answer(self.path, self.headers["Authorization"])
        self.reply(status, json.dumps(document).encode())

    do_POST = do_GET


class Issuer(LoopbackService):
    """An OpenID Connect issuer.

    A test may change `keys`, `discovery`, `is_down` and `required_bearer` at any time. `requests`
    has the path and the Authorization header of each request.
    """

    def __init__(self, identity=None):
        super().__init__(_Handler, identity)
        self.flags = ("--oidc-issuer", self.url, "--oidc-audience", AUDIENCE)
        self.keys = [Key()]
        self.discovery = {"issuer": self.url, "jwks_uri": self.url + KEYS}
        self.is_down = False
        self.required_bearer = None
        self.token_claims = {}  # of those that /token gives to anyone
        self.requests = []

    def answer(self, path, authorization):
        self.requests.append((path, authorization))
        if self.required_bearer and authorization != f"Bearer {self.required_bearer}":
            return 401, {}
        if path == "/token":
            token = self.token(**self.token_claims)
            return 200, {"access_token": token, "token_type": "Bearer", "expires_in": 600}
        documents = {DISCOVERY: self.discovery, KEYS: {"keys": [k.published for k in self.keys]}}
        return (404, {}) if self.is_down or path not in documents else (200, documents[path])

    def paths(self):
        return [path for path, _ in self.requests]

    def claims(self, **changes):
        """Good ones for the subject `ann`, but for the changes. None leaves a claim out."""
        usual = {"iss": self.url, "aud": AUDIENCE, "sub": "ann", "exp": int(time.time()) + 600}
        return _without_nones(usual | {"jti": uuid.uuid4().hex} | changes)

    def token(self, key=None, header=None, **changes):
        """Signed with the newest key, unless one is given."""
        key = key or self.keys[-1]
        header = _without_nones({"kid": key.id} | (header or {}))
        payload = json.dumps(self.claims(**changes)).encode()
        return jwt.PyJWS().encode(payload, key.private, key.algorithm, header)
