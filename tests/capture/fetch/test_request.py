"""One GET, against servers on this machine: what it sends, and which certificates it trusts."""

import asyncio
import ssl
from datetime import UTC, datetime, timedelta
from functools import cache

import certifi
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from capture.fetch import request
from capture.replay.scenes import NoBlock, Verbatim
from capture.replay.server import ReplayServer
from tests.samples import in_thread


def get(url, base_url):
    return in_thread(asyncio.run, request.get(url, base_url, 100))


@pytest.fixture(autouse=True)
def default_trust(monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    monkeypatch.setattr(request, "_tls_context", cache(request._tls_context.__wrapped__))


@pytest.fixture
def certificate(tmp_path):
    """A file that holds a self-signed certificate for localhost, and its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    day = timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "localhost.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + secret)
    return path


@pytest.fixture
def get_by_tls(certificate):
    server = ReplayServer(lambda _: Verbatim(b"A page."))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with server:
        yield lambda host: get(*[f"https://{host}:{server.server_port}"] * 2)


def test_a_certificate_from_no_known_authority_is_refused(get_by_tls):
    with pytest.raises(request.FetchError, match="CERTIFICATE_VERIFY_FAILED"):
        get_by_tls("localhost")


def test_certifi_is_trusted_by_default(get_by_tls, certificate, monkeypatch):
    monkeypatch.setattr(certifi, "where", lambda: str(certificate))
    assert get_by_tls("localhost").body == b"A page."


def test_the_users_own_certificate_is_trusted_for_its_name(get_by_tls, certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert get_by_tls("localhost").body == b"A page."
    with pytest.raises(request.FetchError, match="mismatch"):
        get_by_tls("127.0.0.1")


def test_no_proxy_is_used_no_cookie_is_kept_and_no_redirect_is_followed(monkeypatch):
    moved = Verbatim(b"", 302, (("Location", "/search"), ("Set-Cookie", "id=1")))
    with ReplayServer(lambda _: moved) as server, ReplayServer(lambda _: NoBlock()) as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        monkeypatch.setenv("no_proxy", "")
        locations = [get(server.url, server.url).location for _ in range(2)]
    assert locations == ["/search"] * 2
    assert [search.cookies for search in server.searches] == ["", ""]
    assert proxy.searches == []
