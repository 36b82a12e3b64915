-- Argo CD's health check for a NodeGroup. It needs none of Lua's libraries.
local status = obj.status or {}
if status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "Waiting for Paddock to see this generation" }
end

local conditions = {}
for _, condition in ipairs(status.conditions or {}) do
  conditions[condition.type] = condition
end

local function holds(name)
  return conditions[name] ~= nil and conditions[name].status == "True"
end

local function health(verdict, condition)
  local message = condition.reason
  if condition.message ~= nil and condition.message ~= "" then
    message = message .. ": " .. condition.message
  end
  return { status = verdict, message = message }
end

if holds("Stalled") then
  return health("Degraded", conditions.Stalled)
end
-- Ahead of readiness, so that the sync which repairs a degraded group does not fail.
if holds("Reconciling") then
  return health("Progressing", conditions.Reconciling)
end
-- A ready group that is paused or frozen, soaks, or waits for a window, a stage or an approval, must not hold up a sync.
if holds("Ready") then
  return health("Healthy", conditions.Synced or conditions.Ready)
end
if conditions.Synced ~= nil and conditions.Synced.reason == "Paused" then
  return health("Suspended", conditions.Synced)
end
-- A group that is not made until its plan offers a release must not hold up the wave that brings the plan.
local is_pending = conditions.Ready ~= nil and conditions.Ready.reason == "Pending"
if is_pending and conditions.Synced ~= nil and conditions.Synced.reason == "WaitingForStage" then
  return health("Healthy", conditions.Synced)
end
if conditions.Ready ~= nil then
  return health("Degraded", conditions.Ready)
end
return { status = "Progressing", message = "Waiting for Paddock to report" }
