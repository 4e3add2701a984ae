"""Logging in, principals and grants."""

from dataclasses import dataclass
from urllib.parse import quote

from support import bodies
from support.client import OWN, Client, ok

ADMIN_CREDENTIAL = "admin:correct-horse-battery-staple"
ADMIN_FLAGS = ("--admin-credential", ADMIN_CREDENTIAL)
TOKENS = "/v1/oauth/tokens"
PRINCIPALS = "/api/v1/principals"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def try_log_in(server, credential=ADMIN_CREDENTIAL):
    """The reply of the token route to "ID:SECRET"."""
    client_id, _, secret = credential.partition(":")
    form = {"grant_type": "client_credentials", "client_id": client_id, "client_secret": secret}
    return server.client.post(TOKENS, data=form)


def new_token(server, credential=ADMIN_CREDENTIAL):
    return ok(try_log_in(server, credential))["access_token"]


def log_in(server, credential=ADMIN_CREDENTIAL):
    """A client that sends a new token with every request."""
    return Client(server, bearer(new_token(server, credential)))


@dataclass(frozen=True)
class Principal:
    name: str
    client_id: str
    secret: str

    @classmethod
    def from_reply(cls, reply):
        created = ok(reply)
        return cls(created["name"], created["client-id"], created["client-secret"])

    @property
    def credential(self):
        return f"{self.client_id}:{self.secret}"

    @property
    def path(self):
        return f"{PRINCIPALS}/{quote(self.name, safe='')}"

    def client_on(self, server):
        return log_in(server, self.credential)


@dataclass(frozen=True)
class Role:
    name: str


def new_principal(admin, name, roles=()):
    return Principal.from_reply(admin.post(PRINCIPALS, {"name": name, "roles": list(roles)}))


def try_grant(admin, who, privilege, namespace=None, table=None, view=None, warehouse=OWN):
    """`who` is a Principal, a principal's name or a Role. `warehouse` is that one's own path."""
    body = {"role" if isinstance(who, Role) else "principal": getattr(who, "name", who)}
    body["privilege"] = privilege
    if namespace is not None:
        body["namespace"] = bodies.levels(namespace)
    body |= {key: name for key, name in (("table", table), ("view", view)) if name is not None}
    return admin.post(f"{warehouse}/grants", body)


def grant(admin, who, privilege, namespace=None, table=None, view=None, warehouse=OWN):
    """Grants on the warehouse, unless more is named, and returns the grant's id."""
    return ok(try_grant(admin, who, privilege, namespace, table, view, warehouse))["grant-id"]


def revoke(admin, grant_id, warehouse=OWN):
    ok(admin.delete(f"{warehouse}/grants/{grant_id}"), 204)
