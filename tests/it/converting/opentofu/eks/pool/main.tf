variable "name" {}

resource "aws_iam_role" "this" {
  count              = 1
  name_prefix        = "${var.name}-"
  path               = "/team/"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
}

resource "aws_launch_template" "this" {
  count       = 1
  name_prefix = "${var.name}-"
  key_name    = "hunter2"
}

resource "aws_eks_node_group" "this" {
  count                  = 1
  cluster_name           = "prod"
  node_group_name_prefix = "${var.name}-"
  node_role_arn          = aws_iam_role.this[0].arn
  subnet_ids             = ["subnet-a", "subnet-b"]
  instance_types         = ["m5.large"]
  labels                 = { pool = var.name }
  launch_template {
    id      = aws_launch_template.this[0].id
    version = aws_launch_template.this[0].default_version
  }
  scaling_config {
    min_size     = 1
    max_size     = 9
    desired_size = 2
  }
  taint {
    key    = "dedicated"
    effect = "NO_SCHEDULE"
  }
  update_config {
    max_unavailable_percentage = 33
  }
  lifecycle {
    create_before_destroy = true
    ignore_changes        = [scaling_config[0].desired_size]
  }
}

output "scaling_group" {
  value = aws_eks_node_group.this[0].resources[0].autoscaling_groups[0].name
}
