-- Pays into a retry budget, and takes a token from it.
--
-- KEYS[1] is a hash: tokens; at, when they were counted; full, when the budget last was.
-- A missing key is a full budget.
local burst = tonumber(ARGV[1])
local earned = tonumber(ARGV[2]) -- by calls that succeeded
local span = tonumber(ARGV[3]) -- over this long
local take = tonumber(ARGV[4]) -- 1 to ask for a token, -1 to give one back, or 0

local state = redis.call('HMGET', KEYS[1], 'tokens', 'at', 'full')
local tokens, at, full = tonumber(state[1]) or burst, tonumber(state[2]) or now, tonumber(state[3]) or now

tokens = tokens + math.max(now - at, 0) / 1e6
-- What was earned while the budget was full has spilled. Otherwise each process would
-- bring a whole budget of its own to an outage.
tokens = tokens + earned * math.min(1, math.max(now - full, 0) / math.max(span, 1))
tokens = tokens + math.max(-take, 0)
if tokens >= burst then
  tokens, full = burst, now
end

local granted = 0
if take == 1 and tokens >= 1 then
  tokens, granted = tokens - 1, 1
end
redis.call('HSET', KEYS[1], 'tokens', tokens, 'at', now, 'full', full)
redis.call('PEXPIRE', KEYS[1], math.ceil((burst - tokens + 1) * 1000))

return {granted, math.floor(tokens * 1000)}
