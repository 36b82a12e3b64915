-- Argo CD's health check for a RolloutPlan or a Freeze. A failed release does not degrade a plan.
local status = obj.status or {}
if status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "Waiting for Paddock to see this generation" }
end

local health = { status = "Progressing", message = "Waiting for Paddock to report" }
for _, condition in ipairs(status.conditions or {}) do
  local message = condition.reason
  if condition.message ~= nil and condition.message ~= "" then
    message = message .. ": " .. condition.message
  end
  if condition.type == "Stalled" and condition.status == "True" then
    return { status = "Degraded", message = message }
  end
  if condition.type == "Ready" then
    health = { status = condition.status == "True" and "Healthy" or "Progressing", message = message }
  end
end
return health
