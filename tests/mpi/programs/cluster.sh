#!/bin/bash
# Runs a command on the login node of a small cluster, made of namespaces that end with it.
# The nodes are 10.0.0.2 (node2) and 10.0.0.3 (node3). ./remote reaches them as ssh would: with a
# fresh environment, and from a process that is no descendant of the caller.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
    exec unshare --user --map-root-user --net --uts --pid --fork --kill-child --mount-proc \
        "$0" --inside "$@"
fi
shift

hostname login
ip link set lo up
ip link add switch type bridge
ip address add 10.0.0.1/24 dev switch
ip link set switch up

for node in 2 3; do
    mkfifo "requests$node"
    mkdir "tmp$node"
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --net --uts env -i PATH="$PATH" HOME="$PWD" TMPDIR="$PWD/tmp$node" bash -c '
        hostname "$0"
        touch "$0"
        while read -r request; do
            { bash "$request"; echo $? >"$request.status"; } &
        done <>"$1"' "node$node" "requests$node" &
    until [ -e "node$node" ]; do sleep 0.01; done
    ip link add "port$node" type veth peer name eth0 netns $!
    ip link set "port$node" master switch up
    nsenter --target $! --net sh -c \
        "ip link set lo up; ip address add 10.0.0.$node/24 dev eth0; ip link set eth0 up"
done

cat >remote <<END
#!/bin/bash
cd "$PWD"
while [[ \$1 == -* ]]; do shift; done
request=request.\$\$
printf '%s\n' "exec </dev/null; \${*:2}" >\$request
mkfifo \$request.status
echo \$request >"requests\${1##*.}"
read -r status <\$request.status
exit "\$status"
END
chmod +x remote

"$@"
