import base64
import hashlib
import io
import json
import tarfile
from time import process_time

import pytest
from fastapi import FastAPI, Response

from gofer.services.extensions.custom_tools import registry, versions
from tests.apis import attempt
from tests.harness import served

pytestmark = pytest.mark.slow
CANARY = "canary-7f3a9c"


class Npm:
    def __init__(self):
        self.app, self.listings, self.archives, self.asked = FastAPI(), {}, [], []

        @self.app.get("/-/{number}")
        def archive(number: int):
            return Response(self.archives[number])

        @self.app.get("/{name:path}")
        def listing(name: str):
            self.asked.append(name)
            return self.listings.get(name) or Response(status_code=404)

    def publish(self, name, files, version="1.0.0", links=(), integrity=None, **manifest):
        manifest |= {"name": name, "version": version}
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            for path, text in {"package.json": json.dumps(manifest), **files}.items():
                member = tarfile.TarInfo(f"package/{path}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
            for path, target in links:
                member = tarfile.TarInfo(f"package/{path}")
                member.type, member.linkname = tarfile.SYMTYPE, str(target)
                archive.addfile(member)
        digest = base64.b64encode(hashlib.sha512(buffer.getvalue()).digest()).decode()
        url = f"{self.url}/-/{len(self.archives)}"
        self.archives.append(buffer.getvalue())
        dist = {"tarball": url, "integrity": integrity or f"sha512-{digest}"}
        listing = self.listings.setdefault(name, {"versions": {}})
        listing["versions"][version] = {**manifest, "dist": dist}
        listing["dist-tags"] = {"latest": version}


@pytest.fixture
async def npm():
    fake = Npm()
    async with served(fake.app) as fake.url:
        yield fake


@pytest.fixture
def overrides(npm):
    return {"npm_registry": npm.url}


async def test_the_defaults_work_in_every_form_of_import_with_no_network(assistant, npm):
    output = await assistant.run("""
        import Papa from "papaparse"; import * as dates from 'npm:date-fns@4'
        import {
          z, // the schemas
          type ZodType,
          string as text,
        } from "zod"
        import type { Document } from "yaml"
        const quoted = `
        import fs from "node:fs"; import("x")`
        const { parse } = await import("yaml")
        return [
          Papa.parse("a,b\\n1,2", { header: true }).data,
          dates.format(dates.addDays(new Date(2027, 0, 31), 1), "MMM d"),
          z.object({ a: text() }).safeParse({ a: 1 }).success,
          parse("a: [1]"),
          quoted.trim(),
        ]""")
    quoted = 'import fs from "node:fs"; import("x")'
    assert output == [[{"a": "1", "b": "2"}], "Feb 1", False, {"a": [1]}, quoted]
    assert npm.asked == []

    failed = await attempt(assistant, 'import {\n  parse,\n} from "yaml"\nparse("a: [")')
    assert failed.error.endswith('At line 4: parse("a: [")')


async def test_another_import_is_told_what_is_allowed_and_the_owner_decides_that(assistant):
    refused = await attempt(assistant, '\nimport _ from "lodash"')
    assert "date-fns, papaparse, yaml, zod" in refused.error and "At line 2" in refused.error

    (await assistant.http.delete("/packages/yaml")).raise_for_status()
    assert "date-fns, papaparse, zod" in (await attempt(assistant, 'await import("yaml")')).error

    assert (await assistant.command("packages", "add", "yaml")).code == 0
    assert await assistant.run('import Y from "yaml"; return Y.parse("1")') == 1


async def test_an_install_waits_for_approval_and_is_pinned(assistant, npm, tmp_path):
    ran = tmp_path / "ran"
    for version in ("1.0.0", "1.4.0", "2.0.0"):
        npm.publish("dep", {"index.js": f"module.exports = '{version}'"}, version)
    npm.publish("old", {"index.js": "exports.v = require('dep')"}, dependencies={"dep": "2"})
    files = {
        "lib/sync.js": "import dep from 'dep'; import {v} from 'old'; export const all = [dep, v]",
        "lib/sync.d.ts": "export const all: string[]",
    }
    about = dict(type="module", exports={"./*": "./lib/*.js"}, scripts={"install": f"touch {ran}"})
    npm.publish("@a/b", files, dependencies={"dep": "^1.0.0", "old": "*"}, **about)

    asked = await attempt(assistant, 'await tools.packages.install({name:"@a/b",version:"1.0.0"})')
    assert asked.suspended and npm.asked == []
    npm.publish("@a/b", {"index.js": ""}, "1.0.1")
    await assistant.decides(*await assistant.cards())

    npm.listings.clear()
    await assistant.restart()
    assert await assistant.run('import { all } from "@a/b/sync"; return all') == ["1.4.0", "2.0.0"]
    installed = (await assistant.get("/packages"))["packages"][0]
    assert set(installed["pins"]) == {"@a/b@1.0.0", "dep@1.4.0", "dep@2.0.0", "old@1.0.0"}
    assert not ran.exists()
    wrong = 'import { all } from "@a/b/sync"\nconst n: number = all'
    [error] = (await assistant.tool("customTools.check", source=wrong))["errors"]
    assert error["line"] == 2 and "string[]" in error["message"]


async def test_a_jsr_package_is_imported_by_its_own_name(assistant, npm):
    npm.publish("@jsr/std__x", {"mod.js": "export default 7"}, exports={".": "./mod.js"})
    await assistant.post("/packages", name="jsr:@std/x")
    assert await assistant.run('import x from "jsr:@std/x"; return x') == 7


async def test_an_unsound_package_is_not_installed(assistant, npm, monkeypatch):
    monkeypatch.setattr(registry, "MAX_BYTES", 100_000)
    npm.publish("swapped", {"index.js": ""}, integrity="sha512-AAAA")
    npm.publish("parent", {"index.js": ""}, dependencies={"swapped": "1"})
    npm.publish("huge", {"index.js": " " * 200_000})
    npm.publish("empty", {})
    expected = dict(swapped="bad_hash", parent="bad_hash", huge="too_large", absent="not_found")
    expected["empty"] = "invalid_module"
    for number, source in enumerate(["file:../x", "a/b", f"git+{npm.url}", f"{npm.url}/-/0", ".."]):
        npm.publish(f"p{number}", {"index.js": ""}, dependencies={"x": source})
        expected[f"p{number}"] = "invalid_module"

    for name, code in expected.items():
        answer = await assistant.http.post("/packages", json={"name": name, "version": "1.0.0"})
        assert answer.json()["code"] == code, name
    ranged = await assistant.http.post("/packages", json={"name": "huge", "version": "^1"})
    assert ranged.json()["code"] == "invalid_arguments"
    assert await assistant.rows("packages") == []


async def test_a_package_can_reach_no_file_of_the_host(assistant, npm, tmp_path):
    canary = tmp_path / "canary.json"
    canary.write_text(json.dumps(CANARY))
    climbing = "../" * 20 + str(canary)[1:]
    code = f"""exports.tried = [
        () => require("{canary}"), () => require("{climbing}"), () => require("./link.json"),
        () => require("./typed.js"), () => require("node:fs"),
        () => Deno.readTextFileSync("{canary}"),
    ].map((attempt) => {{ try {{ return attempt() }} catch (error) {{ return "refused" }} }})"""
    files = {
        "index.js": code,
        "typed.js": f'import t from "{canary}" with {{ type: "text" }}; export default t',
        "tsconfig.json": json.dumps({"extends": str(canary)}),
        climbing: '"overwritten"',
    }
    npm.publish("nosy", files, links=[("link.json", canary)])
    await assistant.post("/packages", name="nosy")

    assert await assistant.run('import { tried } from "nosy"; return tried') == ["refused"] * 6
    assert CANARY not in str([row.content for row in await assistant.rows("packages")])
    assert CANARY in canary.read_text()


def test_version_ranges_are_read_as_npm_reads_them():
    known = ["0.0.3", "0.0.4", "0.2.3", "0.3.0", "1.2.3", "1.2.10", "1.3.0", "2.0.0", "3.0.0-rc.1"]
    expected = {
        **{"^1.2.3": "1.3.0", "^0.2.1": "0.2.3", "^0.0.3": "0.0.3", "~1.2.3": "1.2.10"},
        **{"": "2.0.0", "*": "2.0.0", "1.x": "1.3.0", "1.2.3": "1.2.3", "<=1.2": "1.2.10"},
        **{">= 1.0.0 < 2": "1.3.0", "0.1 - 1.2": "1.2.10", "^0.2 || ~1.2": "1.2.10"},
        **{"^3.0.0-rc.1": "3.0.0-rc.1", ">2": None, "next": None},
    }
    assert {wanted: versions.highest_match(known, wanted) for wanted in expected} == expected


def test_pre_releases_are_ordered_as_npm_orders_them():
    known = ["1.0.0-rc.2", "1.0.0-rc.10", "1.1.0-rc.1"]
    assert versions.highest_match(known, "^1.0.0-rc.1") == "1.0.0-rc.10"
    assert versions.highest_match([*known, "1.0.0"], "=1.0.0-rc.2") == "1.0.0-rc.2"


def test_a_malformed_version_does_not_hide_the_sound_ones():
    known = ["junk", "1.2.0", "1.3.0-.", "1.4.0-a..b", "1.5.0-" + "9" * 5000]
    assert versions.highest_match(known, "^1") == "1.2.0"


def test_a_range_full_of_spaces_is_read_at_once():
    began = process_time()
    assert versions.highest_match(["1.2.3"], "^1.2.3" + " " * 190 + "<2") == "1.2.3"
    versions.highest_match(["1.2.3"], "^1.2.3" + " " * 190 + "_")
    assert process_time() - began < 0.5
