import { deepEqual, equal, match, rejects } from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { ShlinkApiClient } from "@shlinkio/shlink-js-sdk";
import { FetchHttpClient } from "@shlinkio/shlink-js-sdk/fetch";

const baseUrl = process.env.HOP_URL;
const shlink = new ShlinkApiClient(new FetchHttpClient(), { baseUrl, apiKey: process.env.HOP_KEY });
const refused = (call, status, type, more = {}) => rejects(call, { status, type: "https://shlink.io/api/error/" + type, ...more });
const codes = async (params) => (await shlink.listShortUrls(params)).data.map((l) => l.shortCode).join("");

equal((await shlink.health()).status, "pass");

const longUrl = "https://example.com/a?b=c";
const a = await shlink.createShortUrl({ longUrl, customSlug: "a", title: "Zebra", tags: ["x", "y z"], maxVisits: 9, validUntil: "2999-01-01T02:00:00+02:00" });
deepEqual([a.shortUrl, a.longUrl, a.domain, a.meta], [baseUrl + "/a", longUrl, null, { validSince: null, validUntil: "2999-01-01T00:00:00+00:00", maxVisits: 9 }]);
deepEqual(await shlink.getShortUrl({ shortCode: "a" }), a);
await shlink.createShortUrl({ longUrl: "https://example.org/", customSlug: "b", tags: ["x"] });
await shlink.createShortUrl({ longUrl: "https://example.net/", customSlug: "c" });
await refused(shlink.createShortUrl({ longUrl, customSlug: "b" }), 400, "non-unique-slug", { customSlug: "b" });
await refused(shlink.createShortUrl({ longUrl: "javascript:x" }), 400, "invalid-data", { invalidElements: ["longUrl"] });

const page = await shlink.listShortUrls({ page: "2", itemsPerPage: 2 });
deepEqual(page.pagination, { currentPage: 2, pagesCount: 2, itemsPerPage: 2, itemsInCurrentPage: 1, totalItems: 3 });
equal(await codes(), "cba");
equal(await codes({ searchTerm: "zeb" }), "a");
equal(await codes({ tags: ["x", "y z"] }), "ba");
equal(await codes({ tags: ["x", "y z"], tagsMode: "all" }), "a");
equal(await codes({ orderBy: { field: "longUrl", dir: "ASC" } }), "acb");
equal(await codes({ endDate: "2001-01-01T00:00:00+00:00" }), "");

for (const [code, agent] of [["a", "Mozilla/5.0 (X11; Linux x86_64; rv:145.0) Gecko/20100101 Firefox/145.0"], ["b", "curl/8"], ["b", "curl/8"]]) {
  equal((await fetch(`${baseUrl}/${code}`, { redirect: "manual", headers: { "User-Agent": agent, Referer: "https://news.example/" } })).status, 302);
}
for (let tries = 0; tries < 600 && (await shlink.getVisitsOverview()).nonOrphanVisits.total < 3; tries++) await setTimeout(100);
deepEqual((await shlink.getVisitsOverview()).nonOrphanVisits, { total: 3, nonBots: 1, bots: 2 });
equal(await codes({ orderBy: { field: "visits", dir: "DESC" } }), "bac");
const [visit] = (await shlink.getShortUrlVisits({ shortCode: "a" })).data;
deepEqual([visit.referer, visit.potentialBot], ["https://news.example/", false]);
match(visit.userAgent, /Firefox/);
equal((await shlink.getTagVisits("y z")).data.length, 1);
equal((await shlink.getNonOrphanVisits({ excludeBots: true })).pagination.totalItems, 1);
equal((await shlink.getDomainVisits("DEFAULT", { itemsPerPage: 2 })).pagination.pagesCount, 2);
deepEqual((await shlink.getOrphanVisits()).data, []);
deepEqual((await shlink.listDomains()).data.map((d) => [d.domain, d.isDefault]), [[new URL(baseUrl).host, true]]);

deepEqual((await shlink.tagsStats()).data[0], { tag: "x", shortUrlsCount: 2, visitsSummary: { total: 3, nonBots: 1, bots: 2 } });
await refused(shlink.editTag({ oldName: "x", newName: "y z" }), 409, "tag-conflict");
await refused(shlink.editTag({ oldName: "none", newName: "w" }), 404, "tag-not-found");
await shlink.editTag({ oldName: "x", newName: "w" });
await shlink.deleteTags(["y z"]);
deepEqual((await shlink.listTags()).data, ["w"]);

const edited = await shlink.updateShortUrl({ shortCode: "a" }, { longUrl: "https://example.com/new", maxVisits: null, tags: null });
deepEqual([edited.longUrl, edited.title, edited.tags, edited.meta], ["https://example.com/new", "Zebra", ["w"], { ...a.meta, maxVisits: null }]);
await shlink.deleteShortUrl({ shortCode: "c" });
await refused(shlink.getShortUrl({ shortCode: "c" }), 404, "short-url-not-found", { shortCode: "c" });
const same = { longUrl, findIfExists: true };
equal((await shlink.createShortUrl(same)).shortCode, (await shlink.createShortUrl(same)).shortCode);
const added = await fetch(baseUrl + "/api/domains", { method: "POST", headers: { Authorization: "Bearer " + process.env.HOP_KEY }, body: '{"name":"go.example"}' });
equal(added.status, 201);
const elsewhere = await shlink.createShortUrl({ longUrl, customSlug: "a", domain: "go.example", tags: ["p/q"] });
deepEqual([elsewhere.domain, elsewhere.forwardQuery], ["go.example", true]);
deepEqual(await shlink.getShortUrl({ shortCode: "a", domain: "go.example" }), elsewhere);
deepEqual((await shlink.getTagVisits("p/q")).data, []);
equal((await shlink.editDomainRedirects({ domain: "go.example", baseUrlRedirect: longUrl })).baseUrlRedirect, longUrl);
equal((await shlink.listDomains()).data[1].redirects.baseUrlRedirect, longUrl);
await refused(shlink.mercureInfo(), 501, "mercure-not-configured");
console.log("done");
