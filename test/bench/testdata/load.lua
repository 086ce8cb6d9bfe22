-- A script for wrk. Its arguments are a User-Agent and either a number of links to visit at random, or a body to post.
local links, rest, post

function init(args)
  wrk.headers["User-Agent"] = args[1]
  wrk.headers["Referer"] = "https://news.example/story"
  links = tonumber(args[2])
  rest = wrk.format("GET", "/"):sub(#"GET /" + 1)
  post = wrk.format("POST", nil, nil, args[2])
end

function request()
  return links and "GET /l" .. (math.random(links) - 1) .. rest or post
end

function done(summary, latency)
  local e = summary.errors
  print(string.format('\n{"Requests":%d,"Micros":%d,"P99Micros":%d,"Errors":%d}',
    summary.requests, summary.duration, latency:percentile(99), e.connect + e.read + e.write + e.status + e.timeout))
end
