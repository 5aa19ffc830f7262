# Bash completion for irstep. Commands and options come from irstep's own --help.
# shellcheck shell=bash

_irstep_offer() {
    local word
    while IFS= read -r word; do
        [[ $word != "$1"* ]] || COMPREPLY+=("$word")
    done
}

_irstep() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 command=debug help commands usage i
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        ((i + 1 < COMP_CWORD)) || _irstep_offer "$current" < <(compgen -c -- "$current")
        return 0
    done
    help=$("$program" --help 2>/dev/null)
    commands=$(sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$help")
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
        command=${COMP_WORDS[1]}
    fi
    usage=$(sed -n "s/^  $command / /p" <<<"$help")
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
    elif [[ $COMP_CWORD == 2 && $usage =~ \ ([a-z|]+)\ REC ]]; then
        _irstep_offer "$current" <<<"${BASH_REMATCH[1]//|/$'\n'}"
    elif [[ $previous == --step || ($previous == *.irstep && $usage =~ REC\ \[?STEP) ]]; then
        _irstep_offer "$current" <<<last
    elif [[ $previous == *.irstep && $usage =~ REC\ \[([a-z|-]+)\] ]]; then
        _irstep_offer "$current" <<<"${BASH_REMATCH[1]//|/$'\n'}"
    fi
    return 0
}

complete -o default -o filenames -F _irstep irstep
