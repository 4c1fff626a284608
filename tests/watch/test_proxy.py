"""What passes through the proxy, what it refuses, and what the log hears when a side fails."""

import gzip
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import IncompleteRead
from urllib.parse import urlsplit

import pytest

from tests.chat_server import ChatServer
from toolpairs.documents.packing import zstd

from .proxying import BROKEN, PATIENCE, SOUND, refusing_port, until, upstream, watching

KEY = "a-key-of-no-known-shape"
both_modes = pytest.mark.parametrize("fix", [False, True])


@pytest.fixture
def server():
    with ChatServer() as server:
        yield server


def keeping(seen, **answer):
    def act(request):
        seen.append((request.path, request.headers, request.body()))
        request.answer(**answer)

    return act


@both_modes
@pytest.mark.parametrize("body", [json.dumps(SOUND, indent=3).encode(), b"\xff not JSON", b'{"messages": 7}', b""])
def test_bytes_pass_as_they_are_in_both_directions(body, fix):
    seen, packed = [], gzip.compress(b'{"a":  1}')
    head = "Content-Encoding: gzip\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\n"
    with upstream(keeping(seen, body=packed, head=head)) as url, watching(url, fix) as watched:
        response = watched.ask(body, "/a%2Fb/chat/completions?x=%20&y", {"X-Own": "1", "Accept-Encoding": "gzip, br"})

        assert response.read() == packed
        assert response.headers.get_all("Set-Cookie") == ["a=1", "b=2"]
        assert watched.log.wait_for(2) == [("request", 1, body), (200, 1, b'{"a":  1}')]
    [(path, headers, received)] = seen
    assert (path, received) == ("/v1/a%2Fb/chat/completions?x=%20&y", body)
    assert {name.lower(): value for name, value in headers.items()} == {
        "host": urlsplit(url).netloc,
        "content-length": str(len(body)),
        "x-own": "1",
        "accept-encoding": "gzip",
    }


@both_modes
@pytest.mark.parametrize(("method", "path"), [("GET", "/models"), ("HEAD", ""), ("POST", "/messages/count_tokens")])
def test_other_requests_pass_unexamined(method, path, fix):
    seen, body = [], json.dumps(BROKEN).encode() if method == "POST" else None
    with upstream(keeping(seen, body=b"")) as url, watching(url, fix) as watched:
        assert watched.ask(body, path, method=method).status == 200

    assert (seen[0][0], seen[0][2], watched.log.heard) == (f"/v1{path}", body or b"", [])


def test_broken_request_is_refused_by_the_upstream_unless_it_is_fixed(server):
    with watching(server.url) as plain, watching(server.url, fix=True) as fixing:
        assert [plain.ask(BROKEN).status, fixing.ask(BROKEN).status] == [400, 200]


@pytest.mark.parametrize(("encoding", "pack"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_compressed_request_is_unpacked_only_to_be_repaired(encoding, pack):
    seen, bodies = [], [pack(json.dumps(body).encode()) for body in (SOUND, BROKEN)]
    with upstream(keeping(seen)) as url, watching(url, fix=True) as watched:
        for body in bodies:
            watched.ask(body, headers={"Content-Encoding": encoding}).read()

    assert [headers["Content-Encoding"] for _, headers, _ in seen] == [encoding, None]
    assert seen[0][2] == bodies[0]
    assert json.loads(seen[1][2])["messages"][2]["tool_call_id"] == "call_7"


def test_request_reaches_the_upstream_before_the_client_has_sent_all_of_it():
    has_begun = threading.Event()

    def act(request):
        request.rfile.read(1)
        has_begun.set()
        request.rfile.read(1)
        request.answer()

    def parts():
        yield b"{"
        assert has_begun.wait(PATIENCE)
        yield b"}"

    with upstream(act) as url, watching(url) as watched:
        assert watched.ask(parts(), headers={"Content-Length": "2"}).status == 200


@both_modes
def test_fifty_streams_are_open_at_once(fix):
    all_have_begun = threading.Barrier(50, timeout=PATIENCE)

    def act(request):
        model = json.loads(request.body())["model"].encode()
        request.start_stream()
        request.chunk(model + b"\n")
        all_have_begun.wait()
        request.chunk(model)
        request.chunk(b"")

    with upstream(act) as url, watching(url, fix) as watched, ThreadPoolExecutor(50) as pool:
        answers = list(pool.map(lambda n: watched.ask(SOUND | {"model": f"m{n}"}).read(), range(50)))

    assert answers == [b"m%d\nm%d" % (n, n) for n in range(50)]
    assert sorted(body for status, _, body in watched.log.heard if status == 200) == sorted(answers)


@both_modes
@pytest.mark.parametrize("has_begun", [False, True])
def test_client_that_hangs_up_on_a_stalled_upstream_closes_it_and_is_logged(has_begun, fix):
    has_come, is_closed = threading.Event(), threading.Event()

    def act(request):
        request.body()
        has_come.set()
        if has_begun:
            request.start_stream()
            request.chunk(b"data: 1\n")
        request.rfile.read(1)
        is_closed.set()

    with upstream(act) as url, watching(url, fix) as watched:
        connection = watched.connect()
        connection.request("POST", f"{urlsplit(watched.url).path}/chat/completions", json.dumps(SOUND))
        assert has_come.wait(PATIENCE)
        watched.log.wait_for(1)  # its verdict does not wait for the answer
        if has_begun:
            assert connection.getresponse().readline() == b"data: 1\n"
        connection.close()

        assert is_closed.wait(PATIENCE)
        assert watched.log.wait_for(2)[1] == ((200, 1, b"data: 1\n") if has_begun else (None, 1, b""))


@both_modes
@pytest.mark.parametrize("stream", [False, True])
def test_cut_off_answer_is_cut_off_for_the_client_too_and_logged(server, stream, fix):
    with watching(server.url, fix) as watched:
        with pytest.raises(IncompleteRead) as cut:
            watched.ask(SOUND | {"model": "hang-up", "stream": stream}).read()

        assert cut.value.partial
        assert watched.log.wait_for(2)[1] == (200, 1, cut.value.partial)


def test_stream_that_is_still_open_at_the_end_is_logged(server):
    with watching(server.url) as watched:
        response = watched.ask(SOUND | {"model": "stall", "stream": True})
        first = response.readline()
        watched.close = lambda: None

    response.connection.close()
    assert watched.log.heard[1][2].startswith(first)


@both_modes
def test_unreachable_upstream_is_a_502_that_quotes_nothing(fix, capfd):
    with refusing_port() as port, watching(f"http://127.0.0.1:{port}", fix) as watched:
        response = watched.ask(path=f"/chat/completions?key={KEY}", headers={"Authorization": KEY})

        assert response.status == 502
        assert f"127.0.0.1:{port} gave no answer" in (text := response.read().decode())
        assert KEY not in text
    assert watched.log.heard == [("request", 1, json.dumps(SOUND).encode()), (None, 1, b"")]
    assert capfd.readouterr() == ("", "")


def test_with_fix_a_finished_answer_is_logged_before_the_next_request_though_its_stream_is_open(server):
    with watching(server.url, fix=True) as watched:
        response = watched.ask(SOUND | {"model": "lingers", "stream": True})
        until(lambda: b"[DONE]" in response.readline())
        watched.ask().read()

    assert [told[:2] for told in watched.log.heard] == [("request", 1), (200, 1), ("request", 2), (200, 2)]


@both_modes
def test_request_passes_though_the_log_fails(server, fix):
    with watching(server.url, fix) as watched:
        watched.log.examine = watched.log.answered = None

        assert watched.ask().status == 200


def test_answer_that_comes_before_the_request_is_read_passes_and_the_whole_request_is_logged():
    body = json.dumps(SOUND).encode() + b" " * 20_000_000

    def act(request):
        request.answer(status=413)
        request.body()

    with upstream(act) as url, watching(url) as watched:
        assert watched.ask(body).status == 413
        assert watched.log.wait_for(2) == [("request", 1, body), (413, 1, b"{}")]


@both_modes
@pytest.mark.parametrize("padding", [1000, 2_000_000])  # the limit is passed in the last chunk, or before it
def test_request_too_large_to_look_into_passes_whole(monkeypatch, fix, padding):
    monkeypatch.setattr("toolpairs.watch.analyst.MOST_BYTES", 1000)
    seen, body = [], b" " * padding + json.dumps(BROKEN).encode()
    with upstream(keeping(seen)) as url, watching(url, fix) as watched:
        watched.ask(body).read()

    assert seen[0][2] == body
    assert [told[:2] for told in watched.log.heard] == [("request", 1), (200, 1)]


def test_upstream_elsewhere_is_reached_through_the_http_proxy_of_the_environment(monkeypatch):
    seen = []
    with upstream(keeping(seen)) as url, watching("http://gateway.invalid/v1") as watched:
        monkeypatch.setenv("http_proxy", url.removesuffix("/v1"))

        assert watched.ask().status == 200
    assert seen[0][0] == "http://gateway.invalid/v1/chat/completions"


def test_redirect_is_not_followed_and_leads_the_client_nowhere(server):
    with watching(server.url) as watched:
        response = watched.ask(SOUND | {"model": "status-307"})

        assert (response.status, response.headers["Location"], len(server.requests)) == (307, None, 1)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "none"}, 403),
        ({"Host": "rebound.invalid"}, 403),
        ({"Connection": "Upgrade", "Upgrade": "websocket"}, 426),
        ({"Authorization": "AWS4-HMAC-SHA256 Credential=x"}, 400),
    ],
)
def test_refused_by_its_headers(server, headers, status):
    with watching(server.url) as watched:
        assert watched.ask(headers=headers).status == status

    assert server.requests == watched.log.heard == []


def test_refused_by_its_path(server):
    with watching(server.url) as watched:
        proxy = watched.proxy
        bases = [f"{proxy.url}0/upstream/v1", f"{proxy.url}/other/v1", f"{proxy.feed_url}/upstream/v1", "/upstream/v1"]
        bases += [f"{watched.url}/..", f"{watched.url}/%2e%2E", f"{proxy.url}/upstream@"]

        assert {watched.ask(base=base).status for base in bases} == {404}
    assert server.requests == []


def test_feed_has_its_own_token_and_no_key_even_if_the_upstream_echoes_it(server):
    with watching(server.url) as watched:
        body = SOUND | {"model": "status-401"}
        assert KEY.encode() in watched.ask(body, f"/chat/completions?k={KEY}", {"x-api-key": KEY}).read()
        watched.log.wait_for(2)

        def feed(path, base=watched.proxy.feed_url, **more):
            return watched.ask(None, path, method="GET", base=base, **more)

        summary = feed("/summary").read().decode()
        assert "Failed for" in summary
        assert KEY not in summary
        assert feed("/summary", watched.proxy.url).status == feed("/recording?request=x").status == 404
        assert feed("/summary", headers={"Origin": "null"}).status == 403


def test_garbled_request_prints_nothing(server, capfd):
    with watching(server.url) as watched, socket.create_connection(("127.0.0.1", urlsplit(watched.url).port)) as client:
        client.sendall(f"POST /?key={KEY} nonsense\r\n\r\n".encode())

        assert client.recv(12) == b"HTTP/1.1 400"
    assert capfd.readouterr() == ("", "")
