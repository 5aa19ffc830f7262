# Bash completion for irstep. Commands and options come from irstep's own --help.
# shellcheck shell=bash

_irstep_offer() {
    local word
    while IFS= read -r word; do
        [[ $word != "$1"* ]] || COMPREPLY+=("$word")
    done
}

_irstep() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 command=debug commands i
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        ((i + 1 < COMP_CWORD)) || _irstep_offer "$current" < <(compgen -c -- "$current")
        return 0
    done
    commands=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
        command=${COMP_WORDS[1]}
    fi
    # Bash makes a word of the "=" in --option=value.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current != = ]] || current=

    if [[ $previous == --check ]]; then
        _irstep_offer "$current" < <(printf '%s\n' auto incremental full)
    elif [[ $current == -* ]]; then
        _irstep_offer "$current" < <(
            "$program" "$command" --help 2>/dev/null |
                sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p'
            ((COMP_CWORD > 1)) || echo --version
        )
    elif ((COMP_CWORD == 1)); then
        _irstep_offer "$current" <<<"$commands"
        ((${#COMPREPLY[@]} == 0)) || _irstep_offer '' < <(compgen -f -- "$current")
    elif [[ $command == export && $COMP_CWORD == 2 ]]; then
        _irstep_offer "$current" < <(printf '%s\n' trace cfg)
    elif [[ $command == @(show|diff|repro) && $previous == *.irstep ]]; then
        _irstep_offer "$current" <<<last
    fi
    return 0
}

complete -o default -o filenames -F _irstep irstep
