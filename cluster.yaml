# An autoscaling AWS cluster with spot workers. Before `ray up`, see docs/how-to/clusters.md.
cluster_name: geodesica
max_workers: 20
upscaling_speed: 2.0
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-west-2
  # Terminate idle nodes: stopped ones keep their disks, and the bill for them.
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

# Every node names its own security group and instance profile. Left to itself, Ray opens SSH to
# the world and gives the head full rights to EC2 and S3.
available_node_types:
  head:
    # The head only drives, so that no task can take its memory.
    resources: {CPU: 0}
    node_config:
      InstanceType: m6i.xlarge
      ImageId: &ubuntu resolve:ssm:/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
      SecurityGroupIds: &groups [sg-REPLACE-ME]
      IamInstanceProfile: {Name: geodesica-head}
      MetadataOptions: &metadata {HttpTokens: required}
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 100, VolumeType: gp3, Encrypted: true}
  spot:
    min_workers: 0
    max_workers: 20
    resources: {}
    node_config:
      InstanceType: m6i.4xlarge
      InstanceMarketOptions: {MarketType: spot}
      ImageId: *ubuntu
      SecurityGroupIds: *groups
      # A profile with no rights: only the head reads inputs and writes results.
      IamInstanceProfile: {Name: geodesica-worker}
      MetadataOptions: *metadata
      BlockDeviceMappings: *disk
head_node_type: head

file_mounts:
  ~/.ray/auth_token: ~/.ray/auth_token

initialization_commands: []

# Geodesica itself arrives with each job, as its working directory.
setup_commands:
  - chmod 600 ~/.ray/auth_token
  - cloud-init status --wait; sudo apt-get update && sudo apt-get install -y python3-venv
  - python3 -m venv ~/uv && ~/uv/bin/pip install uv==0.14.0
  - test -d ~/env || ~/uv/bin/uv venv --python 3.12.11 ~/env
  - >-
    ~/uv/bin/uv pip install --python ~/env boto3==1.45.11
    chardet==7.8.0 openpyxl==3.1.5 xlrd==2.0.2
    cloudpickle==3.1.3 filelock==4.7.0 igraph==1.0.0 jinja2==3.1.6
    matplotlib==3.11.2 numba==0.68.1 numpy==2.4.6 pandas==3.1.2 pooch==1.9.0
    psutil==7.2.2 pyarrow==27.0.0 pydantic==2.14.4 pyyaml==6.0.5 'ray[default]==2.61.0'
    rich==15.0.0 scikit-learn==1.9.1 scipy==1.17.1 threadpoolctl==3.8.0 typer==0.31.1
  - grep -q RAY_AUTH_MODE ~/.bashrc || echo 'export PATH=~/env/bin:$PATH RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 RAY_worker_niceness=0' >> ~/.bashrc
head_setup_commands: []
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; RAY_AUTH_MODE=token ray start --head --port=6379 --object-manager-port=8076
    --autoscaling-config=~/ray_bootstrap_config.yaml --dashboard-host=127.0.0.1 --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; RAY_AUTH_MODE=token ray start --address=$RAY_HEAD_IP:6379 --object-manager-port=8076
