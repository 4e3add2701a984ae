"""Seeds that are lines of text."""

import json


def paths():
    cases = [
        ("GET", "/v1/config?warehouse=a+b&x&wait=30s", "s3://lake/ns", "s3a://lake/ns/t/a.avro"),
        ("HEAD", "/v1/w/namespaces/a%1Fb/tables/t%C3%A9", "file:///data/", "/data//t/x"),
        ("GET", "/v1/namespaces/namespaces?size=1.5GB", "file:/", "file:/data"),
        ("POST", "//v1/w/tables/rename/?a=%26&&b=", "s3n://lake", "s3://lake2/a@b"),
    ]
    for number, lines in enumerate(cases):
        identifier = {"namespace": ["a", "b.c", "é"][: number + 1], "name": "t"}
        yield number, "\n".join([*lines, json.dumps(identifier)])


def signings():
    key = "/ns/t/data/a%20b.parquet"
    deletion = (
        '<?xml version="1.0"?><Delete xmlns="http://s3.amazonaws.com/doc/2006-03-01/">'
        "<Object><Key>ns/t/a</Key></Object><Object><Key>ns/t/b&amp;c</Key></Object>"
        "<Quiet>true</Quiet></Delete>"
    )
    cases = [
        ("GET", f"{key}?partNumber=1&response-expires=0", "Range:bytes=0-9\nx-amz-te:append-md5"),
        ("HEAD", key, "x-amz-content-sha256:" + "ab" * 32),
        ("PUT", key, "Content-Type:a/b\nx-amz-acl:private\nx-amz-meta-a:1\nx-amz-meta-a:2"),
        ("PUT", f"{key}?uploadId=u&partNumber=2", "X-Amz-Copy-Source:/lake/ns/t/old"),
        ("POST", f"{key}?uploads&x-id=CreateMultipartUpload", "x-amz-date:20240101T000000Z"),
        ("GET", f"{key}?uploadId=u&max-parts=5", "Accept:*/*"),
        ("DELETE", key, "x-amz-content-sha256:UNSIGNED-PAYLOAD"),
        ("GET", "?list-type=2&prefix=ns%2Ft%2F&delimiter=%2F", "User-Agent:a"),
        ("POST", "/?delete", f"Content-MD5:AAAA\n\n{deletion}"),
    ]
    buckets = [
        "http://127.0.0.1:9000/lake",
        "https://s3.example.com/store/lake",
        "https://lake.s3.eu-west-1.amazonaws.com",
        "https://s3.dualstack.eu-west-1.amazonaws.com/lake",
    ]
    for place, bucket in enumerate(buckets):
        for number, (method, target, rest) in enumerate(cases):
            host = bucket.split("/")[2]
            yield f"{place}-{number}", f"{method}\n{bucket}{target}\nHost:{host}\n{rest}"
