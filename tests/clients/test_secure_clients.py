"""Real clients over TLS and SASL. Each sends half a megabyte, and reads it back in a group."""

import re
from functools import partial

import pytest

from harness import go, java, python, run

USER, PASSWORD = "al=ice", "s3cret, with: spaces"
CLIENTS = pytest.mark.parametrize(
    "client",
    [
        pytest.param(partial(python, "confluent_secure"), id="librdkafka"),
        pytest.param(partial(java, "Secure"), id="java", marks=pytest.mark.full),
        pytest.param(partial(go, "franzgo_secure"), id="franz-go", marks=pytest.mark.full),
    ],
)


@pytest.fixture
def secured(start_broker):
    def start(tls, mechanism):
        options = ["--tls"] * tls + ["--user", f"{USER}:{PASSWORD}"] * bool(mechanism)
        # On disk, so that records go from a file into TLS.
        return start_broker("--topic", "t", *options, durable=True)

    return start


@CLIENTS
@pytest.mark.parametrize(
    ("tls", "mechanism"),
    [(True, ""), (False, "SCRAM-SHA-256"), (True, "PLAIN"), (True, "SCRAM-SHA-512")],
)
def test_a_round_trip(secured, client, tls, mechanism):
    broker = secured(tls, mechanism)
    authority = broker.ready.get("certificate", "")
    result = run(client(broker.bootstrap, "t", authority, mechanism, USER, PASSWORD))
    assert result.stdout == "read 500000\n"


@CLIENTS
@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_a_wrong_password(secured, client, mechanism):
    broker = secured(False, mechanism)
    result = run(client(broker.bootstrap, "t", "", mechanism, USER, "guess"), check=False)
    assert result.returncode != 0
    assert "Authentication failed" in result.stderr


@CLIENTS
def test_an_untrusted_certificate(secured, start_broker, client):
    broker, other = secured(True, ""), start_broker("--tls")
    result = run(client(broker.bootstrap, "t", other.ready["certificate"], "", "", ""), check=False)
    assert result.returncode != 0
    assert re.search("certificate verify failed|PKIX path|unknown authority", result.stderr)


def test_kcat_logs_in_with_plain_and_is_told_why_not_with_scram(start_broker):
    broker = start_broker("--tls", "--user", "alice:secret", "--topic", "t")
    settings = ["security.protocol=SASL_SSL", f"ssl.ca.location={broker.ready['certificate']}"]
    settings += ["sasl.username=alice", "sasl.password=secret"]
    command = ["kcat", "-b", broker.bootstrap, "-L", *(f"-X{setting}" for setting in settings)]
    assert 'topic "t"' in run([*command, "-Xsasl.mechanism=PLAIN"]).stdout

    # Which of the two happens depends on the system's librdkafka.
    scram = run([*command, "-Xsasl.mechanism=SCRAM-SHA-256"], check=False)
    assert 'topic "t"' in scram.stdout or "repeats its nonce" in scram.stderr


@pytest.mark.full
def test_java_with_several_keys_picks_the_one_that_is_trusted(start_broker, tmp_path):
    store = ["-keystore", tmp_path / "keys.p12", "-storepass", "secret"]
    for name in ("one", "two"):
        run(
            [
                "keytool",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-alias",
                name,
                "-dname",
                f"CN={name}",
                *store,
            ]
        )
    # Left to itself, Java would offer the same key to both brokers.
    for name in ("one", "two"):
        trusted = tmp_path / f"{name}.pem"
        run(["keytool", "-exportcert", "-rfc", "-alias", name, "-file", trusted, *store])
        broker = start_broker(
            *("--host", "localhost", "--set", "ssl.client.auth=required"),
            f"--set=ssl.truststore.location={trusted}",
        )
        client = java("SeveralKeys", broker.bootstrap, broker.ready["certificate"], store[1])
        assert run(client).stdout == "localhost\n"
