# Laid out as terraform-aws-modules/eks is: a module instance for each group, with its role and its template.
variable "pools" {
  type    = list(string)
  default = ["general", "it's \"spot\""]
}

module "eks" {
  source = "./eks"
  pools  = toset(var.pools)
}

resource "aws_autoscaling_group_tag" "team" {
  for_each               = module.eks.scaling_groups
  autoscaling_group_name = each.value
  tag {
    key                 = "team"
    value               = "data"
    propagate_at_launch = true
  }
}

resource "aws_iam_role" "shared" {
  name               = "shared"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
}

variable "counted" {
  type    = number
  default = 2
}

resource "aws_eks_node_group" "counted" {
  count           = var.counted
  cluster_name    = "prod"
  node_group_name = "counted-${count.index}"
  node_role_arn   = aws_iam_role.shared.arn
  subnet_ids      = ["subnet-a"]
  disk_size       = 40
  tags            = { token = sensitive("hunter2") }
  scaling_config {
    min_size     = 0
    max_size     = 3
    desired_size = 1
  }
}

output "password" {
  value     = "hunter2"
  sensitive = true
}
