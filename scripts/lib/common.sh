# shellcheck shell=bash
# What the scripts share. They run from the top of the checkout.

JOBS=${JOBS:-$(getconf _NPROCESSORS_ONLN)}

# Configures a build folder, and is quiet unless that fails. usage: configure FOLDER [CMAKE OPTION...]
configure() {
    local folder=$1 output
    shift
    local generator=(-G Ninja)
    if [[ -f $folder/CMakeCache.txt ]]; then generator=(); fi
    output=$(cmake -S . -B "$folder" "${generator[@]}" "$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

configure_for_tests() {
    configure "$@" -DPORTHOLE_TESTS=ON -DPORTHOLE_WERROR=ON
}

# Shows progress on a terminal, and elsewhere only what went wrong. usage: build FOLDER [TARGET...]
build() {
    local folder=$1
    shift
    local command=(cmake --build "$folder" --parallel "$JOBS" --target "${@:-all}")
    if [[ -t 1 ]]; then
        "${command[@]}"
    else
        "${command[@]}" | { grep -Ev '^\[[0-9]+/[0-9]+\] |^ninja: no work' || true; }
    fi
}
