"""A throwaway certificate authority, for servers on loopback."""

import ipaddress
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

PEM = serialization.Encoding.PEM


@dataclass(frozen=True)
class Identity:
    certificate_file: Path
    key_file: Path

    @property
    def flags(self):
        return ("--tls-cert", self.certificate_file, "--tls-key", self.key_file)


def _new_name():
    return x509.Name.from_rfc4514_string(f"CN={uuid.uuid4().hex}")


def _usage(is_authority):
    others = ("content_commitment", "key_encipherment", "data_encipherment", "key_agreement")
    unused = dict.fromkeys((*others, "crl_sign", "encipher_only", "decipher_only"), False)
    return x509.KeyUsage(digital_signature=True, key_cert_sign=is_authority, **unused)


class Authority:
    """`file` holds its certificate. With a `parent` it is an intermediate one."""

    def __init__(self, folder, parent=None):
        self._folder = Path(folder)
        self._name = _new_name()
        self._key = ec.generate_private_key(ec.SECP256R1())
        certificate = (parent or self)._sign(self._name, self._key, address=None)
        self._chain = certificate + parent._chain if parent else b""
        self.file = self._write(certificate)

    def issue(self, key=None, address="127.0.0.1"):
        """A server's key, and its certificate followed by the intermediate ones."""
        key = key or ec.generate_private_key(ec.SECP256R1())
        plain = (PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        chain = self._sign(_new_name(), key, address) + self._chain
        return Identity(self._write(chain), self._write(key.private_bytes(*plain)))

    def _sign(self, name, key, address):
        now, day = datetime.now(UTC), timedelta(days=1)
        public, signer = key.public_key(), self._key.public_key()
        builder = (
            x509.CertificateBuilder(
                self._name, name, public, x509.random_serial_number(), now - day, now + day
            )
            .add_extension(x509.BasicConstraints(ca=not address, path_length=None), critical=True)
            .add_extension(_usage(is_authority=not address), critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer), False)
        )
        if address:
            names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))])
            builder = builder.add_extension(names, critical=False)
        return builder.sign(self._key, hashes.SHA256()).public_bytes(PEM)

    def _write(self, content):
        path = self._folder / f"{uuid.uuid4().hex}.pem"
        path.write_bytes(content)
        return path
