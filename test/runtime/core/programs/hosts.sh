#!/usr/bin/env bash
# Runs an Open MPI job on two hosts that exist only in namespaces. Each has its own name, address, monotonic clock,
# and folder "local".
# usage: hosts.sh run MPIEXEC ARGUMENT...    from within new user, mount and network namespaces
#        hosts.sh ADDRESS COMMAND...         as Open MPI's stand-in for ssh
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ $1 != run ]]; then
	number=${1##*.}
	shift
	exec ip netns exec "host$number" unshare --uts --mount --time --monotonic "${number}000" --fork \
		sh -c "hostname host$number && mount --bind '$HOSTS/disk$number' '$HOSTS/local' &&
		       mount -t tmpfs none /dev/shm && $*"
fi

mount -t tmpfs none /run
ip link set lo up
ip link add bridge type bridge
ip address add 10.9.0.254/24 dev bridge
ip link set bridge up
mkdir local
for number in 1 2; do
	mkdir "disk$number"
	ip netns add "host$number"
	ip link add "port$number" master bridge up type veth peer name wire netns "host$number"
	ip -n "host$number" address add "10.9.0.$number/24" dev wire
	ip -n "host$number" link set wire up
	ip -n "host$number" link set lo up
done
export HOSTS=$PWD
exec "$2" --mca plm_rsh_agent "$(realpath "$0")" --mca plm_rsh_no_tree_spawn 1 --mca btl self,tcp \
	--host 10.9.0.1:2,10.9.0.2:2 "${@:3}"
