# shellcheck shell=bash
# Sourced by the test scripts, from the project's root: building, running pytest and counting.

# shellcheck source=deploy/packages.sh
source deploy/packages.sh

# Each step has a folder of JUnit files here. A script that a step runs has one inside the step's.
if [[ -z ${GRAFT_RESULTS:-} ]]; then
    trap 'rm -rf "$GRAFT_RESULTS"' EXIT
fi
GRAFT_RESULTS=$(mktemp -d -p "${GRAFT_RESULTS:-}")
export GRAFT_RESULTS

install_test_packages() {
    install_package_lists deploy/packages.txt tests/packages.txt
}

# build FOLDER [MESON OPTION...]
build() {
    local folder=$1
    shift
    [[ -f $folder/build.ninja ]] || meson setup "$folder" -Dwerror="${CI:-false}" "$@" >/dev/null
    ninja -C "$folder" --quiet
}

# step NAME COMMAND...: one test, which passes if the command does. With a command that writes
# JUnit to the file in $JUNIT, or has steps of its own, it is those tests.
step() {
    local name=$1 started=$SECONDS status=0
    shift
    echo "== $name"
    local -x GRAFT_RESULTS=$GRAFT_RESULTS/$name
    local -x JUNIT=$GRAFT_RESULTS/tests.xml
    mkdir -p "$GRAFT_RESULTS"
    "$@" || status=$?
    if ((status)) && ! grep -qrE '<(failure|error)' "$GRAFT_RESULTS"; then
        echo '<testcase><failure/></testcase>' >"$GRAFT_RESULTS/status.xml"
    elif ! grep -qr '<testcase' "$GRAFT_RESULTS"; then
        echo '<testcase/>' >"$JUNIT"
    fi
    echo "== $name: $( ((status)) && echo FAILED || echo ok), $((SECONDS - started)) s"
}

# in_environment NAME COMMAND...
# GraphScope listens on every address and leaves processes behind, so it gets namespaces of its own.
in_environment() {
    local name=$1 environment apart=()
    shift
    environment=$(tests/environments/provide "$name") || return
    if [[ $name == graphscope ]]; then
        apart=(unshare --net --pid --fork --kill-child --mount-proc)
        ((EUID == 0)) || apart+=(--map-root-user)
        apart+=(sh -c 'ip link set lo up && exec "$@"' sh)
    fi
    PATH=$environment/bin:$PATH:/usr/sbin PYTHONPATH=$PWD/tests:$PWD/client "${apart[@]}" "$@"
}

# run_pytest ENVIRONMENT ARGUMENT...
run_pytest() {
    local name=$1
    shift
    in_environment "$name" python -m pytest -c tests/pytest.ini --junit-xml "$JUNIT" "$@"
}

# Prints "N passed, N failed", and fails unless some passed and none failed.
summarise() {
    /usr/bin/python3 tests/support/summary.py "$GRAFT_RESULTS"
}
