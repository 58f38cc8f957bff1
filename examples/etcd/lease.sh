#!/bin/sh
# Starts three nodes of etcd, each on a machine of its own, and checks that a
# key with a lease of 6 s is gone after 9. Try: tickproof hunt -- ./lease.sh
set -eu
hash etcd etcdctl
dir=$(mktemp -d) nodes=
trap 'kill -KILL $nodes; wait; rm -rf "$dir"' EXIT # only SIGKILL ends a suspended machine
host=http://127.1.$(($$ / 256 % 256)).$(($$ % 256)) # so that copies do not meet

for n in 1 2 3; do
  tickproof run --name n$n -- etcd --name n$n --data-dir "$dir/n$n" \
    --listen-client-urls $host:2379$n --advertise-client-urls $host:2379$n \
    --listen-peer-urls $host:2380$n --initial-advertise-peer-urls $host:2380$n \
    --initial-cluster n1=$host:23801,n2=$host:23802,n3=$host:23803 >"$dir/n$n.log" 2>&1 &
  nodes="$nodes $!"
done
export ETCDCTL_API=3 ETCDCTL_ENDPOINTS=$host:23791,$host:23792,$host:23793
until etcdctl endpoint health >/dev/null 2>&1; do sleep 0.1; done

# With the same leader in every run, a finding repeats.
etcdctl move-leader "$(etcdctl member list | grep ', n2,' | cut -d, -f1)" >/dev/null

lease=$(etcdctl lease grant 6 | cut -d' ' -f2)
etcdctl put --lease "$lease" key value >/dev/null
sleep 9
left=$(etcdctl get --keys-only key)
if [ -n "$left" ]; then
  echo "the key has outlived its lease of 6 s"
  exit 1
fi
