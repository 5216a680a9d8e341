import json

import pytest

from evoundo_engine import case_from_data
from evoundo_engine.harness.masking import MASK, Masker

SECRET = "q7zk2mx9pl4vb8nr1ty6"  # in one case, so that only its name or its place gives it away


@pytest.mark.parametrize(
    "tree",
    [
        {"apiKey": SECRET},
        {"gateway": {"auth": {"token": SECRET}}},
        {"channels": {"telegram": {"botToken": SECRET}}},
        {"env.ANTHROPIC_AUTH_TOKEN": SECRET},
        {"env": {"ODDLY_NAMED": SECRET}},
        {"http_headers": {"X-Custom": SECRET}},
        {"headers": {"Authorization": f"Bearer {SECRET}"}},
        {"secrets": {"github": SECRET}},
        {"api_keys": [SECRET]},
        {"args": ["serve", "--api-key", SECRET]},
        {"args": [f"--token={SECRET}"]},
        {"env": [{"name": "DB_PASSWORD", "value": SECRET}]},
        {"url": f"postgres://app:{SECRET}@db/main"},
        {"url": f"https://tools.example/mcp?apiKey={SECRET}&v=2"},
        {"note": f"use sk-ant-{SECRET} here"},
        {f"ghp_{SECRET}": True},
        {"script": f"export STRIPE_KEY={SECRET}\ncurl -H 'Authorization: Bearer {SECRET}'"},
        {"script": f"login --password {SECRET}"},
        {"file": f'api_key = "{SECRET}"'},
        {"file": json.dumps({"clientSecret": SECRET})},
        {"file": json.dumps(json.dumps({"password": SECRET}))},
        {"openai": {"type": "api", "key": SECRET}},
        {"anthropic": {"type": "oauth", "refresh": SECRET}},
        {"API_KEY_PROD": SECRET},
        {"token": {"value": SECRET}},
        {"webhookUrl": f"https://chat.example/h/{SECRET}"},
        {"args": ["--key", SECRET]},
        {"script": f"export SECRET_KEY_BASE={SECRET}"},
        {"script": f"WEATHER={SECRET}"},
        {"script": f'key = os.getenv("API_KEY", "{SECRET}")'},
        {"script": f"git clone https://{SECRET}@git.example/a"},
        {"note": f"The API key is {SECRET}."},
        {"file": f"-----BEGIN PGP PRIVATE KEY BLOCK-----\n{SECRET}"},
        {"file": f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}\n-----END RSA PRIVATE KEY-----"},
    ],
)
def test_a_credential_is_masked(tree):
    text = json.dumps(Masker().mask(tree))
    assert SECRET not in text
    assert MASK in text


@pytest.mark.parametrize(
    "text",
    [
        "curl -s -u admin:{} https://ci.example",
        "curl -H 'Authorization: token {}'",
        "mysql -uroot -p{} main",
        "sshpass -p {} ssh host",
        "machine git.example login me password {}",
        "postgres://app:p@{}@db/main",
        "Server=db;Pwd={};",
        "PASS={}",
        'password: str = "{}"',
        'os.environ["DB_PASSWORD"] = "{}"',
        'password = """{}"""',
        "password: >-\n  {}\n",
        "<password>{}</password>",
        "TOKEN=${{TOKEN:-{}}}",
    ],
)
def test_a_plain_password_is_masked_in_a_script(text):
    assert "hunter" not in Masker().mask(text.format("hunter22"))


def test_a_scrambled_word_is_masked_wherever_it_stands():
    assert Masker().mask("https://mcp.example/s/Zq8vB3nM1xK7pL0aRt5YcW2e/mcp") == f"https://mcp.example/s/{MASK}/mcp"


def test_one_value_is_masked_by_each_place_that_holds_it():
    shared = ["hunter"]
    assert Masker().mask({"names": shared, "passwords": shared}) == {"names": ["hunter"], "passwords": [MASK]}


@pytest.mark.parametrize(
    "tree",
    [
        {"auth": "oauth", "eos_token": "</s>", "permission": {"read": {"**/credentials": "deny"}}},
        {"token": "${input:github}", "apiKey": "os.environ/KEY", "secret": "$(pass show x)", "password": "op://a/b"},
        {"private_key": "~/.ssh/id_rsa", "GOOGLE_APPLICATION_CREDENTIALS": "/home/me/key.json"},
        {"list_secrets": {"impl": "list_v1", "description": "Lists names"}},
        {"script": 'token = response.json()\nTOKEN="$(cat ~/.token)"\nserve --no-auth server.js'},
        {"class": "Qwen2VLForConditionalGeneration", "commit": "8ab7479c1f0e2d3b4a5968778695a4b3c2d1e0f9"},
        {"args": ["--max-tokens", "4096", "--no-auth", "server.js", "--token=", "main.js"]},
        {"max_tokens": 4096, "token_limit": "8k", "tokenizer": "cl100k_base", "key": "timeout_sec"},
        {"env": {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "60000", "ANTHROPIC_MODEL": "claude-opus-4-20250514"}},
        {"env.MAX_THINKING_TOKENS": "31999"},
        {"api_key": "${OPENAI_API_KEY}", "token": "{env:TOKEN}", "password": ""},
        {"headers": {"Authorization": "Bearer ${TOKEN}"}},
        {"prompt": "Keep the secret safe. A token is a word. Use task-oriented-sub-agents-only."},
        {"middleware": [{"id": "auth", "level": "info"}]},
    ],
)
def test_an_ordinary_value_is_left_alone(tree):
    masker = Masker()
    assert masker.mask(tree) == tree
    assert not masker.found_any


def test_a_secret_is_found_again_under_an_innocent_name():
    assert Masker({"password": SECRET}).mask({"copy": f"was {SECRET}!"}) == {"copy": f"was {MASK}!"}


def test_each_of_many_secrets_is_found_again():
    secrets = [f"{number:06}-{SECRET}" for number in range(300)]
    assert Masker({"secrets": secrets}).mask(" ".join(secrets)) == " ".join([MASK] * 300)


def test_an_operation_is_masked_by_the_address_that_it_writes():
    case = case_from_data({"mutation": [{"op": "set_config", "key": "password", "value": "abc"}]})
    assert str(Masker().mask(case).mutation[0]) == f'set_config "password" = "{MASK}"'


@pytest.mark.parametrize("key", ["9f86d081884c7d659a2feaa0c55ad015", "3f2504e0-4f89-41d3-9a0c-0305e82c3301"])
def test_a_key_in_a_path_is_masked_but_a_commit_is_not(key):
    assert Masker().mask(f"https://mcp.example/s/{key}/sse") == f"https://mcp.example/s/{MASK}/sse"
    commit = f"https://github.com/a/b/tree/{key}"
    assert Masker().mask(commit) == commit
