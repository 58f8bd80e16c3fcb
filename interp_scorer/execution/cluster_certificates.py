"""A private certificate authority, and the certificates that it signs for a cluster's roles."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

AUTHORITY_NAME = "interp-score cluster authority"
VALIDITY = timedelta(days=3650)
MAX_CLOCK_SKEW = timedelta(days=365)  # an offline machine's clock may be far behind


class Credentials(NamedTuple):
    certificate_pem: bytes
    key_pem: bytes


def issue_certificates(roles: Iterable[str]) -> tuple[bytes, dict[str, Credentials]]:
    """Return a new authority's PEM certificate, and the credentials of each of `roles`.

    The authority's key is discarded, so it can sign nothing else. Dask checks no host names.
    """
    authority_key = ec.generate_private_key(ec.SECP256R1())
    credentials = {}
    for role in roles:
        key = ec.generate_private_key(ec.SECP256R1())
        key_pem = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        credentials[role] = Credentials(_sign_certificate(role, key, authority_key), key_pem)
    return _sign_certificate(AUTHORITY_NAME, authority_key, authority_key), credentials


def _sign_certificate(
    subject: str, key: ec.EllipticCurvePrivateKey, authority_key: ec.EllipticCurvePrivateKey
) -> bytes:
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, subject)]))
        .issuer_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, AUTHORITY_NAME)]))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - MAX_CLOCK_SKEW)
        .not_valid_after(now + VALIDITY)
        .add_extension(x509.BasicConstraints(key is authority_key, None), critical=True)
        .sign(authority_key, hashes.SHA256())
    )
    return certificate.public_bytes(serialization.Encoding.PEM)
