# shellcheck shell=bash

# contents REC: its bytes, free pages included, then each compressed blob of any table unpacked.
contents() {
    local folder table column
    folder=$(mktemp -d -p "$BATS_TEST_TMPDIR")
    sqlite3 "$1" "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c
        WHERE m.type = 'table' AND c.type = 'BLOB'" | while IFS='|' read -r table column; do
        echo "SELECT writefile('$folder/' || hex(randomblob(8)), $column) FROM $table
            WHERE hex(substr($column, 1, 4)) = '28B52FFD';"
    done | sqlite3 "$1" >/dev/null
    cat "$1"
    sqlite3 "$1" .dump
    zstd -qdc "$folder"/*
}

# hides REC SCRUBBED TEXT...: each is in the first, so that the search is known to work, and not in
# the second.
hides() {
    local text
    contents "$1" >before.bin
    contents "$2" >after.bin
    for text in "${@:3}"; do
        grep -qaF -e "$text" before.bin || { echo "$1 never had '$text'" && return 1; }
        ! grep -aoF -m1 -e "$text" after.bin || { echo "is left in $2" && return 1; }
    done
}
