import pytest

from toolpairs.core.secrets import secrets_in, without_secrets

KEY = "sk-" + "a1" * 15


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"export KEY={KEY}", "export KEY=***"),
        (f"line\\n{KEY}", "line\\n***"),
        (f"id AKIA{'A1' * 8}.", "id ***."),
        (f"ghp_{'a1' * 18} works", "*** works"),
        ("Authorization: Bearer abc123.def", "Authorization: Bearer ***"),
        ("postgres://app:hunter22@db/x", "postgres://app:***@db/x"),
        ("https://m.example/sse?v=2&api_key=hunter22#top", "https://m.example/sse?v=2&api_key=***#top"),
        ('{"client_secret": "open sesame", "n": 1}', '{"client_secret": "***", "n": 1}'),
        ('"{\\"password\\": \\"swordfish\\"}"', '"{\\"password\\": \\"***\\"}"'),
        ("DB_PASSWORD=hunter2222\nPORT=5432", "DB_PASSWORD=***\nPORT=5432"),
        (f"{KEY} {KEY}0 {KEY}", "*** ***2 ***"),
    ],
)
def test_what_looks_like_a_key_is_masked_and_nothing_around_it(text, expected):
    assert (without_secrets(text), secrets_in(expected)) == (expected, [])


@pytest.mark.parametrize(
    "text",
    [
        "a task-" + "runner" * 6,
        '{"max_tokens": 12345678, "eos_token": "</s>end", "prompt_cache_key": "k-12345678"}',
        "https://example.com:8080/a?page=2&q=key",
        "The password is too short.",
        "Bearer of bad news",
    ],
)
def test_what_only_resembles_a_key_is_left(text):
    assert secrets_in(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASS=zebra",
        "MYSQL_PWD=zebra\n",
        "Server=db;Password=zebra;",
        "mysql --password=zebra",
        '{"password": "my zebra"}',
        "<password>zebra</password>",
        "GITHUB_PAT=zebra1234567",
        "OPENAI_KEY=zebra1234567",
        "run --api-key zebra1234567",
        "curl -u deploy:zebra https://example.com",
    ],
)
def test_what_is_assigned_to_a_credentials_name_is_masked(text):
    assert "zebra" not in without_secrets(text)
