-- For wrk: asks for the year's chart of each of the first N listings in turn, and prints one line of JSON.
local requests, asked = {}, 0

function init(args)
  for id = 1, tonumber(args[1]) do
    requests[id] = wrk.format("GET", "/v1/listings/" .. id .. "/history?range=1y")
  end
end

function request()
  asked = asked + 1
  return requests[asked % #requests + 1]
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format("[%d, %d, %d, %d]", summary.requests, summary.duration, latency:percentile(99), failed))
end
