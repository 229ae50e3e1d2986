import time

import pytest

from tmux_lookout.system.secrets import MASK, mask

SECRET = "s3cr3tV4lu3Abcdef123456"


@pytest.mark.parametrize(
    "template",
    [
        'curl -H "Authorization: Bearer {}" https://api.test',
        "curl -H 'Authorization: Basic {}' x",
        "curl -H 'X-Api-Key: {}' x",
        "curl -s -u admin:{} https://api.test",
        "curl 'https://api.test/?a=1&access_token={}&b=2'",
        """curl -d '{{"password": "{}", "user": "me"}}' x""",
        r"""curl -d "{{\"token\": \"{}\"}}" x""",
        "git clone https://me:{}@git.test/repo",
        "psql postgres://:{}@db/app",
        "API_KEY={} make deploy",
        "export AWS_SECRET_ACCESS_KEY='{}'; aws s3 ls",
        'PGPASSWORD="{}" psql',
        "http api.test 'X-Auth: Bearer {}'",
        "client.login(api_key='{}')",
        "DB_PASS={}; connect $DB_PASS",
        "login --password {} --user me",
        "login --client-secret={}",
        "mysql -u root -p{} app",
        "sshpass -p {} ssh host",
        'api_key: "{}"',
        "Authorization: Bearer\n{}",
    ],
)
def test_a_literal_is_masked_and_all_else_stays(template):
    assert mask(template.format(SECRET)) == template.format(MASK)


@pytest.mark.parametrize(
    "secret",
    ["sk-ant-" + "a1" * 12, "ghp_" + "Ab1" * 12, "AKIA" + "A1" * 8, f"eyJ{'a' * 9}.eyJ{'b' * 9}.c"],
)
def test_a_key_is_known_by_its_shape(secret):
    assert mask(f"use {secret} now") == f"use {MASK} now"


def test_a_passphrase_and_a_private_key():
    assert mask("PASSWORD='correct horse; battery' run") == f"PASSWORD='{MASK}' run"
    pem = "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----"
    assert mask(pem.format(f"{'Ab1+' * 16}\nAb==\n")) == pem.format(MASK)


@pytest.mark.parametrize(
    "command",
    [
        "TOKEN=abc;rm -rf data",
        "TOKEN=$(rm -rf data)",
        "TOKEN=`rm -rf data`",
        'TOKEN="abc$(rm -rf data)"',
        'curl -H "Authorization: Bearer $(rm -rf data)"',
        'echo "token=" ; rm -rf data ; echo "x"',
        "echo 'token=' && rm -rf data && echo 'x'",
        "echo \\'token=' ; rm -rf data ; echo '",
        "TOKEN='rm -rf data'; $TOKEN",
        "TOKEN='rm -rf data'; sh -c \"$TOKEN\"",
        "SECRET='rm -rf data'; eval \"x=1; ${SECRET}\"",
        "SECRET='rm -rf data'; echo $SECRET | sh",
        "TOKEN= rm -rf data",
        "echo Bearer\nrm -rf data",
        "git clone https://a:b;rm -rf data;@host",
    ],
)
def test_what_would_run_stays_in_sight(command):
    assert "rm -rf data" in mask(command)


@pytest.mark.parametrize(
    "text",
    [
        "git push origin main",
        "mkdir -p build && sort -u a:b",
        "TOKEN=$GITHUB_TOKEN gh pr list",
        "SSH_KEY=~/.ssh/id_ed25519 TOKEN_FILE=token.txt run",
        "SSH_ASKPASS=helper ssh host",
        "login --password-stdin --token --verbose",
        "Shall we use bearer tokens?",
        "rm -rf bearer important",
        "git commit -m 'Refresh token: handle expiry'",
        "query sort_key=name",
        "git checkout task-list-for-the-new-release",
        "curl http://localhost:8080/a@b",
    ],
)
def test_what_is_no_secret_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("unit", ["a", "token='a' ", "curl ", "://a:", "sk-", "mysql ", "eyJ", " "])
def test_repetitive_text_takes_no_long_time(unit):
    began = time.process_time()
    mask(unit * (32_000 // len(unit)))
    assert time.process_time() - began < 1
