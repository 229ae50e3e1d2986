import json
import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tmux_lookout
from tmux_lookout.system import secrets
from tmux_lookout.system.secrets import MASK, mask, mask_beside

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
        "curl -s \\\n  -u admin:{} https://api.test",
        "curl -s\n-u\nadmin:{} https://api.test",
        "curl -sSu 'admin:{}' https://api.test",
        "curl -H 'Authorization: ApiKey {}' x",
        "curl -H 'Authorization:\n{}' x",
        "curl -H X-Api-Key:{} x",
        "curl -H 'Cookie: {}' x",
        "aws configure set aws_secret_access_key {} --profile ci",
        "npm config set //registry.test/:_authToken {}",
        "login --password \\\n  {} --user me",
        "docker login -u me -p {} registry.test",
        "echo {} | docker login --password-stdin",
        "redis-cli -a {} ping",
        "gh secret set DEPLOY --body {}",
        "psql -c \"ALTER USER app WITH PASSWORD '{}'\"",
        "run 'Server=db;Pwd={};Database=app'",
        "os.environ['GITHUB_TOKEN'] = '{}'",
        "token = '{}'\nos.system(token)",
        "token: str = '{}'",
        "  3 +aws_secret_access_key = {}\n  4 +region = eu",
        "db:\n  password: {}\n  user: me",
        "TOKEN_PROD={} run",
        "curl -H 'Ocp-Apim-Subscription-Key: {}' x",
        "psql postgres://me@corp.test:{}@db",
        "vault login {}",
        "zip -P {} a.zip a",
        "htpasswd -b users me {}",
        "<password>{}</password>",
        "password: |\n  {}\nuser: me",
        "PASSWORD=$'{}' run",
        "get(url, auth=('me', '{}'))",
        "machine a.test login me password {}",
        "git clone https://{}@git.test/repo",
        "open https://hooks.slack.com/services/{}",
        "curl https://api.telegram.org/bot123456789:{}",
        "kubectl create secret generic app --from-literal=db={}",
        "fly secrets set DATABASE={}",
        "vault kv put app value={}",
        "aws ssm put-parameter --name a --value {}",
        "aws secretsmanager create-secret --secret-string {}",
        "keytool -storepass {} -list",
        "ldapsearch -D cn=a -w {} -b x",
        "sqlcmd -U sa -P {}",
        "smbclient -U me%{} //host/share",
        "twine upload -p {} dist/*",
        "ssh-keygen -N {} -f key",
        "sudo -S ls <<< {}",
        "define('DB_PASSWORD', '{}');",
        'connection.setPassword("{}")',
        '<add key="ApiKey" value="{}" />',
        " 3 +- name: DB_PASSWORD\n 4 +  value: {}",
        '{{"auth": "{}"}}',
        "Is the API key {} right?",
        "The token is {} now",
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
    "template",
    [
        """curl -d '{"password": "horse SECRET staple"}'""",
        "psql 'postgres://app:a$SECRET@db'",
        "psql postgres://app:p@ssSECRET@db",
        "curl -H 'Authorization: SSWS SECRET'",
        "Authorization: Splunk SECRET",
        "key: |\n    -----BEGIN RSA PRIVATE KEY-----\n    SECRET\n    -----END RSA PRIVATE KEY-----",
        r"printf -- '-----BEGIN OPENSSH PRIVATE KEY-----\nSECRET\n",
        "TOKEN=abc\\\nSECRET run",
        "PASSWORD='cut short SECRET",
        " 7 +" + "Ab1+x" * 12 + "SECRET",
    ],
)
def test_no_part_of_an_awkward_secret_is_left(template):
    assert "SECRET" not in mask(template)


def double_quoted(word):
    return '"' + "".join("\\" * (c in '"\\$`') + c for c in word) + '"'


def escaped(word):
    return "".join("\\" * (not c.isalnum()) + c for c in word)


# The secret's own letters are these three, which nothing around it has.
INK = "ЖЮЯ"
odd = st.text(INK + " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~é", max_size=12)
COMMANDS = [
    lambda s, q: ["PASSWORD=" + q(s), "run"],
    lambda s, q: ["docker", "run", "-e", q(f"API_KEY={s}"), "app"],
    lambda s, q: ["login", "--password", q(s), "--user", "me"],
    lambda s, q: ["login", "--token=" + q(s)],
    lambda s, q: ["curl", "-s", "-u", q(f"admin:{s}"), "https://api.test"],
    lambda s, q: ["curl", "--user", "admin:" + q(s), "https://api.test"],
    lambda s, q: ["curl", "-H", q(f"Authorization: ApiKey {s}"), "x"],
    lambda s, q: ["curl", "-H", q(f"X-Api-Key: {s}"), "x"],
    lambda s, q: ["curl", "-d", q(json.dumps({"password": s, "a": 1}, ensure_ascii=False))],
    lambda s, q: ["psql", q(f"postgres://app:{s.replace('@', '')}@db/app")],
    lambda s, q: ["aws", "configure", "set", "aws_secret_access_key", q(s)],
    lambda s, q: ["mysql", "-u", "root", "-p" + q(s), "app"],
    lambda s, q: ["sshpass", "-p", q(s), "ssh", "host"],
    lambda s, q: [f"client.login(api_key={s!r})"],
    lambda s, q: [json.dumps({"token": s}, indent=1, ensure_ascii=False)],
]


@settings(max_examples=600)
@given(
    middle=odd,
    command=st.sampled_from(COMMANDS),
    quote=st.sampled_from([shlex.quote, double_quoted]),
    gap=st.sampled_from([" ", "  ", "\t", " \\\n", " \\\n    ", "\n"]),
)
def test_a_secret_is_masked_however_it_is_written(middle, command, quote, gap):
    text = gap.join(command(f"Ж{middle}Я", quote))
    assert not set(INK) & set(mask(text)), text


@given(odd, st.sampled_from(["TOKEN={} run", "login --password {}", "curl -u me:{} x"]))
def test_a_secret_with_backslashes_in_place_of_quotes(middle, template):
    assert not set(INK) & set(mask(template.format(escaped(f"Ж{middle}Я"))))


def test_a_secret_is_masked_where_it_is_quoted_without_its_name():
    assert mask_beside("Log in with hunter", "login --password hunter") == f"Log in with {MASK}"


@pytest.mark.parametrize(
    "command",
    [
        "TOKEN=abc;rm -rf data",
        "TOKEN=abc && rm -rf data",
        "TOKEN=$(rm -rf data)",
        'curl -H "Authorization: Bearer $(rm -rf data)"',
        'echo "token=" ; rm -rf data ; echo "x"',
        "TOKEN= rm -rf data",
        "echo Bearer\nrm -rf data",
    ],
)
def test_the_next_command_stays_in_sight(command):
    assert "rm -rf data" in mask(command)


@pytest.mark.parametrize(
    "text",
    [
        "git push origin main",
        "git push -f origin fix-token:main",
        "git push origin fix-token:release2024 x-token:main",
        "docker pull app-secret:5b9e8810a1b2 && git clone ssh://git@host:22/app@v1",
        "grep -n api_key config2024.py",
        "git commit -m 'token: handle expiry'",
        "PRIMARY_KEY=id run",
        "git push origin 'reset-password:main' api-key-rotation:release-2",
        "docker run -u 1000:1000 -p 8080:80 vault-secret:latest",
        "scp token:notes.txt . && kubectl get secret app -o yaml",
        "git checkout fix-token main && cat secrets/token.txt",
        'curl -H "Authorization: Bearer $TOKEN" "postgres://app:${DB_PASS}@db"',
        "if not token:\n    return\ntoken = read_token(path)\ndef f(token: str): pass",
        "git show 5b9e8810a1b2c3d4e5f60718293a4b5c6d7e8f90",
        "cat src/main/java/com/example/project/v2/controllers/admin/UserController.java",
        "llm --max-tokens 100 max_tokens=100 --no-password prod",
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
        'curl http://localhost:${PORT}/users/@me "http://[::1]:8080/a@b"',
        "curl -b cookies.txt x",
        "docker run --name mysql -p3306:3306 mysql",
        "docker run --name mongo -p 27017:27017 mongo",
        "find mysql -print",
        "kubectl describe secret myapp2024",
        "ansible-playbook --private-key keys/deploy.pem site.yml",
        "GOOGLE_APPLICATION_CREDENTIALS=$HOME/creds.json run",
        'TOKEN=$1 PASSWORD="${PASSWORD:-}" SECRET=`cat file` run',
        "SKIP_AUTH=1 TOKEN_LIMIT=4096 FOREIGN_KEY=user_id run",
        "git checkout -b sk-1234-fix-the-login-page",
        "const token = await getToken();\nconst password = req.body.password;",
        'Client(api_key=os.environ["KEY"], token=get_token(), password=password)',
        "password = models.CharField(max_length=128)",
        "permissions:\n  id-token: write",
        'fetch(url, { credentials: "same-origin" })',
    ],
)
def test_what_is_no_secret_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "unit", [";$a token=b", "token='a' ", "token=", "token: ", 'token="', "curl -u a:", "token=)"]
)
def test_no_stretch_of_text_is_read_again_for_each_secret(unit, monkeypatch):
    read, end_of = [], secrets._end_of

    def counting(pattern, text, start):
        read.append((end := end_of(pattern, text, start)) - start)
        return end

    monkeypatch.setattr(secrets, "_end_of", counting)
    text = unit * 3000
    mask(text)
    assert 0 < sum(read) <= len(secrets._LEADS) * len(text)


def test_no_pattern_repeats_a_group_possessively():
    """Debian 12's Python matches those wrongly, and would leave secrets in sight."""
    for path in Path(tmux_lookout.__file__).parent.rglob("*.py"):
        assert not re.findall(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+|_GAP\}[*+]\+", path.read_text()), (
            path
        )
