"""TLS and SASL on the wire. tests/clients/test_secure_clients.py has the real clients."""

import ssl
import stat
from pathlib import Path

import pytest

from harness import run, run_muster
from harness.frames import (
    API_VERSIONS,
    METADATA,
    SASL_AUTHENTICATE,
    SASL_HANDSHAKE,
    Wire,
    array,
    request,
    sized,
    text,
)
from pytest_muster.broker import MusterError

USER = ("--user", "alice:hunter2")
TOKEN = sized(b"\0alice\0hunter2")
OK = b"\0\0"


def trusting(path):
    context = ssl.create_default_context(cafile=path)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context


def settings(**values):
    return [f"--set={name.replace('_', '.')}={value}" for name, value in values.items()]


@pytest.fixture
def key_store(tmp_path):
    """key_store(name) is a PEM file with a new key and its own certificate, for localhost."""

    def make(name, *options, hosts="DNS:localhost,IP:127.0.0.1"):
        key, certificate = tmp_path / f"{name}.key", tmp_path / f"{name}.crt"
        command = [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-days",
            "2",
        ]
        names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName={hosts}"]
        run([*command, *names, "-keyout", key, "-out", certificate, *(options or ["-noenc"])])
        (store := tmp_path / f"{name}.pem").write_text(key.read_text() + certificate.read_text())
        return store

    return make


def test_both_handshakes_let_a_user_in(start_broker):
    broker = start_broker(*USER)
    with Wire(broker.port) as wire:
        assert wire.is_served()
        assert wire.call(SASL_HANDSHAKE, 1, text("PLAIN")).startswith(OK)
        assert wire.call(SASL_AUTHENTICATE, 0, TOKEN).startswith(OK)
        assert wire.call(METADATA, 0, array())
    with Wire(broker.port) as wire:
        wire.send(request(SASL_HANDSHAKE, 0, text("PLAIN")) + TOKEN + request(API_VERSIONS, 0))
        assert wire.receive()[4:].startswith(OK)
        assert wire.receive() == b""
        assert wire.receive()[4:].startswith(OK)


CREATE = request(METADATA, 0, array(text("intruder")))
HANDSHAKE = request(SASL_HANDSHAKE, 1, text("PLAIN"))
RIGHT = request(SASL_AUTHENTICATE, 0, TOKEN)
WRONG = request(SASL_AUTHENTICATE, 0, sized(b"\0alice\0guess"))


@pytest.mark.parametrize(
    ("frames", "errors"),
    [
        pytest.param(b"", [], id="no login"),
        pytest.param(RIGHT, [], id="no handshake"),
        pytest.param(HANDSHAKE, [0], id="only a handshake"),
        pytest.param(HANDSHAKE + WRONG + RIGHT, [0, 58], id="a second guess"),
        pytest.param(request(SASL_HANDSHAKE, 1, text("GSSAPI")) + RIGHT, [33], id="mechanism"),
        pytest.param(request(SASL_HANDSHAKE, 0, text("PLAIN")), [0], id="no bare token"),
        pytest.param((600_000).to_bytes(4, "big"), [], id="a large frame"),
    ],
)
def test_nothing_is_served_before_a_login(start_broker, frames, errors):
    broker = start_broker(*USER)
    with Wire(broker.port) as wire:
        wire.send(frames + CREATE)
        assert [int.from_bytes(wire.receive()[4:6], "big") for _ in errors] == errors
        assert wire.is_closed()
    assert broker.topics() == []
    assert "closing the connection" in broker.log


@pytest.mark.parametrize("options", [USER, ("--tls",)])
def test_a_client_that_never_gets_in_is_closed(start_broker, options):
    broker = start_broker(*options, *settings(connection_request_timeout_ms=50))
    with Wire(broker.port) as wire:
        assert wire.is_closed()
    broker.wait_for_log("did not get through TLS or SASL")


def test_passwords_reach_no_log(start_broker):
    broker = start_broker("--trace", env={"KAFKA_SASL_USERS": "alice:hunter2"})
    for frames in (
        HANDSHAKE + RIGHT,
        HANDSHAKE + request(SASL_AUTHENTICATE, 0, sized(b"\0hunter2\0x")),
    ):
        with Wire(broker.port) as wire:
            wire.send(frames)
            wire.receive(), wire.receive()
    broker.wait_for_log("Invalid username or password")
    seen = broker.log + str(broker.requests()) + str(broker.ready)
    assert "SaslAuthenticate" in seen
    assert "hunter2" not in seen
    assert b"hunter2".hex() not in seen


def test_only_a_login_makes_the_control_port_ask_for_a_token(start_broker):
    assert "token" in start_broker(*USER).ready
    assert "token" not in start_broker("--tls").ready


def test_the_local_authority_outlasts_a_restart_and_a_reset(start_broker):
    broker = start_broker("--tls", durable=True)
    certificate = Path(broker.ready["certificate"])
    context = trusting(certificate)
    assert "PRIVATE" not in certificate.read_text()
    assert stat.S_IMODE(certificate.with_name("private.pem").stat().st_mode) == 0o600
    broker.reset()
    broker.restart()
    with Wire(broker.port, context) as wire:
        assert wire.is_served()


def test_plain_text_on_a_tls_port_is_closed_and_explained(start_broker):
    broker = start_broker("--tls")
    with Wire(broker.port) as wire:
        wire.send(CREATE)
        broker.wait_for_log("TLS failed")
    assert broker.topics() == []


def test_large_pipelined_traffic_survives_tls(start_broker):
    broker = start_broker("--tls", "--topic", "wide:5000")
    with Wire(broker.port, trusting(broker.ready["certificate"])) as wire:
        names = array(*[text("wide")] * 20_001)
        expected = wire.call(METADATA, 0, names)
        wire.send(request(METADATA, 0, array()) * 100)
        assert all(wire.receive()[4:] == expected for _ in range(100))


@pytest.mark.parametrize(("mode", "lets_in_without"), [("required", False), ("requested", True)])
def test_client_certificates(start_broker, key_store, mode, lets_in_without):
    server, friend, stranger = key_store("server"), key_store("friend"), key_store("stranger")
    broker = start_broker(
        *settings(
            ssl_keystore_location=server, ssl_truststore_location=friend, ssl_client_auth=mode
        )
    )
    for store, is_let_in in ((friend, True), (stranger, False), (None, lets_in_without)):
        context = ssl.create_default_context(cafile=server)
        if store is not None:
            context.load_cert_chain(store)
        with Wire(broker.port, context) as wire:
            assert wire.is_served() == is_let_in
    assert check(broker, "--ca", server, "--key-store", friend).returncode == 0


@pytest.mark.parametrize(
    ("has_certificate", "logs_in", "principal"),
    [(False, False, "ANONYMOUS"), (True, False, "CN=friend"), (True, True, "alice")],
)
def test_the_principal(start_broker, key_store, has_certificate, logs_in, principal):
    friend = key_store("friend")
    values = settings(ssl_truststore_location=friend, ssl_client_auth="requested")
    broker = start_broker(*values, *USER * logs_in)
    context = trusting(broker.ready["certificate"])
    if has_certificate:
        context.load_cert_chain(friend)
    broker.requests()
    with Wire(broker.port, context) as wire:
        if logs_in:
            wire.call(SASL_HANDSHAKE, 1, text("PLAIN"))
            wire.call(SASL_AUTHENTICATE, 0, TOKEN)
        assert wire.is_served()
    assert broker.requests()[-1]["principal"] == principal


def test_an_encrypted_key_written_into_the_file(start_broker, key_store, tmp_path):
    store = key_store("server", "-passout", "pass:sesame")
    pem = " \\\r\n  ".join(store.read_text().splitlines())
    file = tmp_path / "server.properties"
    file.write_text(f"ssl.keystore.key={pem}\nssl.keystore.certificate.chain={pem}\n")

    with pytest.raises(MusterError, match=r"ssl\.key\.password does not unlock"):
        start_broker(file)
    broker = start_broker(file, env={"KAFKA_SSL_KEY_PASSWORD": "sesame"})
    assert check(broker, "--ca", store).returncode == 0


def test_unusable_stores_stop_the_start(start_broker, key_store, tmp_path):
    (jks := tmp_path / "server.jks").write_bytes(b"\xfe\xed\xfe\xed\0\0\0\2")
    mismatched = {
        "ssl_keystore_key": key_store("a").read_text(),
        "ssl_keystore_location": key_store("b"),
    }
    for values, words in [
        ({"ssl_keystore_location": jks}, "holds no PEM certificate"),
        ({"ssl_keystore_location": tmp_path / "absent"}, "No such file"),
        ({"ssl_client_auth": "required"}, "whom to trust"),
        (mismatched, "does not belong"),
    ]:
        with pytest.raises(MusterError, match=words):
            start_broker(*settings(**values))


@pytest.mark.parametrize(
    ("values", "cipher"),
    [
        ({"ssl_cipher_suites": "TLS_AES_128_GCM_SHA256"}, "TLS_AES_128_GCM_SHA256"),
        ({"ssl_cipher_suites": "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"}, "ECDHE-ECDSA-AES128"),
        ({"ssl_enabled_protocols": "TLSv1.2"}, "ECDHE-ECDSA"),
    ],
)
def test_protocols_and_cipher_suites_are_enforced(start_broker, values, cipher):
    broker = start_broker("--tls", *settings(**values))
    with Wire(broker.port, trusting(broker.ready["certificate"])) as wire:
        assert wire.socket.cipher()[0].startswith(cipher)


def test_each_listener_has_its_own_protocol_and_address(start_broker, free_ports):
    inside, outside = free_ports[0], free_ports[1]
    values = settings(
        listeners=f"INSIDE://:{inside},OUTSIDE://:{outside}",
        advertised_listeners="OUTSIDE://kafka.example:1",
        listener_security_protocol_map="INSIDE:PLAINTEXT,OUTSIDE:SASL_SSL",
        listener_name_outside_sasl_enabled_mechanisms="PLAIN",
    )
    broker = start_broker("--memory", "--control-port", 0, *USER, *values, bare=True)
    with Wire(inside) as wire:
        assert text("127.0.0.1") in wire.call(METADATA, 0, array())
    with Wire(outside, trusting(broker.ready["certificate"])) as wire:
        assert ("DNS", "kafka.example") in wire.socket.getpeercert()["subjectAltName"]
        assert wire.call(SASL_HANDSHAKE, 1, text("PLAIN")) == OK + array(text("PLAIN"))
        assert wire.call(SASL_AUTHENTICATE, 0, TOKEN).startswith(OK)
        assert text("kafka.example") in wire.call(METADATA, 0, array())


def test_a_listeners_host_is_advertised_as_written(start_broker, key_store):
    store = key_store("server", hosts="DNS:localhost")
    broker = start_broker(*settings(listeners="SSL://localhost:9092", ssl_keystore_location=store))
    assert broker.bootstrap == f"localhost:{broker.port}"
    assert check(broker, "--ca", store).returncode == 0


def test_clients_are_told_whom_the_broker_trusts(start_broker, key_store):
    values = settings(ssl_truststore_location=key_store("friend"), ssl_client_auth="requested")
    broker = start_broker(*values)
    shown = run(["openssl", "s_client", "-connect", broker.bootstrap]).stdout
    assert "Acceptable client certificate CA names\nCN=friend\n" in shown.replace(" = ", "=")


def check(broker, *options):
    return run_muster("check", broker.bootstrap, "topics/grow", "--newest", *options)


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_muster_check_is_a_client_too(start_broker, mechanism):
    broker = start_broker("--tls", *USER)
    trust, login = ("--ca", broker.ready["certificate"]), ("--mechanism", mechanism, "--user")
    assert "2 passed, 0 failed" in check(broker, *trust, *login, "alice:hunter2").stdout
    assert "login was refused" in check(broker, *trust, *login, "alice:guess").stderr
    assert "not trusted" in check(broker, "--tls", *login, "alice:hunter2").stderr
