#!/usr/bin/env bash
# Runs a simulated study through a real one-node Slurm of its own, on the loopback address. One task is requeued and
# another cancelled while they run; the study is then submitted again, and must give the rows of one node. Needs root.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
install_packages build slurm
target=composcan build_project

work=$(mktemp -d)
daemons=()
trap 'scancel --user=root || true; kill "${daemons[@]}" || true; wait; rm -rf "$work"' EXIT
cd "$work"
export SLURM_CONF=$work/slurm.conf

start_slurm() {
  local host
  host=$(hostname -s)
  mkdir state spool
  cat >slurm.conf <<EOF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$work/munge.socket,cred_expire=5
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MailProg=/bin/true
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=$host NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=all Nodes=$host Default=YES State=UP
EOF
  mungekey --create --keyfile=munge.key
  munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" --pid-file="$work/munge.pid" \
    --seed-file="$work/munge.seed" 2>munge.log &
  daemons+=($!)
  wait_until test -S munge.socket
  slurmctld -D 2>slurmctld.log &
  daemons+=($!)
  slurmd -D 2>slurmd.log &
  daemons+=($!)
  wait_until node_is_idle
}

wait_until() {
  local attempt
  for ((attempt = 0; attempt < 4000; attempt++)); do
    "$@" && return
    sleep 0.1
  done
  tail -n 5 ./*.log slurm-*.out >&2
  echo "Gave up waiting for: $*" >&2
  return 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
has_started() { compgen -G "study/results/jobs/*.chr$1.*.json" >/dev/null; }
submit() { COMPOSCAN=$composcan "$root/scripts/cluster/slurm.sh" study/study.toml "$@"; }
require() { "${@:2}" || { tail -n 3 slurm-*.out >&2 && echo "FAILED: $1" >&2 && exit 1; }; }

"$composcan" simulate --out study --samples 1400 --variants 120000 --format bed
cp -r study one_node
"$composcan" run one_node/study.toml 2>one_node.log
start_slurm

scan=$(submit --mem-per-cpu=500M --cpus-per-task=1 --array=1-22%2 | sed -E 's/.*scan as job ([0-9]+).*/\1/')
wait_until has_started 1
scontrol requeue "${scan}_1"
wait_until has_started 3
scancel "${scan}_3"
wait_until queue_is_empty
require "task 1 ran a second time" grep -q Restarts=1 <(scontrol show job "${scan}_1")
require "task 3 was cancelled" grep -q JobState=CANCELLED <(scontrol show job "${scan}_3")
require "no report is made without task 3" test ! -e study/report.html

submit
wait_until queue_is_empty
require "the report is there" test -s study/report.html
require "the rows are those of one node" cmp <(gzip -dc study/results/results.tsv.gz) <(gzip -dc one_node/results/results.tsv.gz)
echo "Slurm gave the $(($(gzip -dc study/results/results.tsv.gz | wc -l) - 1)) rows of one node."
