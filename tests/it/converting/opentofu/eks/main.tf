variable "pools" {}

module "pool" {
  source   = "./pool"
  for_each = var.pools
  name     = replace(each.key, "/[^a-z]/", "")
}

output "scaling_groups" {
  value = { for key, pool in module.pool : key => pool.scaling_group }
}
