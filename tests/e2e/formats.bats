#!/usr/bin/env bats
# Recordings of each released format, and files that are not what they should be.

load helpers

setup() {
    isolate
    cp "$ROOT/tests/formats/v1.irstep" run.irstep
    chmod u+w run.irstep
}

# refused PART: each way to open run.irstep fails, and says PART.
refused() {
    for command in 'log run.irstep' 'show run.irstep last' 'why run.irstep' \
        'replay --batch run.irstep'; do
        read -ra words <<<"$command"
        run -2 irstep "${words[@]}"
        contains "$output" "run.irstep: $1"
    done
}

@test "the sample of each format opens whole, and there is one of the current format" {
    [ -f "$ROOT/tests/formats/v$(irstep --version | sed -n 's/^Recording format: //p').irstep" ]
    for sample in "$ROOT"/tests/formats/v*.irstep; do
        cp "$sample" sample.irstep
        same "$("$ROOT/tests/formats/describe" "$IRSTEP" sample.irstep)" "$(<"${sample%.*}.txt")"
        cmp sample.irstep "$sample"
    done
}

@test "the sample has a row in each table, and the tables that a new recording has" {
    cp "$ROOT/tests/formats/v$(irstep --version | sed -n 's/^Recording format: //p').irstep" run.irstep
    for table in $(sqlite3 run.irstep "SELECT name FROM sqlite_schema WHERE type != 'index'"); do
        [[ $table == sqlite_* ]] || same "$(sqlite3 run.irstep "SELECT '$table' FROM $table LIMIT 1")" "$table"
    done
    irstep record -o new.irstep "$ROOT/examples/tour.mlir" >/dev/null
    columns='SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c'
    same "$(sqlite3 new.irstep "$columns")" "$(sqlite3 run.irstep "$columns")"
}

@test "the manual names each column of each table and view" {
    irstep record -o run.irstep "$ROOT/examples/tour.mlir" >/dev/null
    while IFS='|' read -r table column; do
        # A table has a row, and a view has a section.
        awk -v name="\`$table\`" '/^(\*\*`|## )/ { inside = $1 == "**" name "**" } inside || $2 == name' \
            "$ROOT/docs/format.md" | grep -q "\`$column\`" || { echo "$table.$column" && false; }
    done < <(sqlite3 run.irstep 'SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c')
}

@test "a newer format is refused, and not overwritten" {
    sqlite3 run.irstep 'PRAGMA user_version = 99'
    refused 'the recording has format 99'
    run -125 irstep record -o run.irstep "$ROOT/examples/tour.mlir"
    same "$(sqlite3 run.irstep 'PRAGMA user_version')" 99
}

@test "a file that is cut short is refused" {
    size=$(stat -c %s run.irstep)
    for length in $((size - 1)) $((size - 4096)) $((size / 2 + 1)) 4096 200; do
        truncate -s "$length" run.irstep
        refused 'the recording is damaged'
    done
}

@test "a recording that has lost its last steps is refused" {
    record_input crash-fatal-error
    mv run.irstep crashed.irstep
    last_step='DELETE FROM step_rows WHERE step = (SELECT max(step) FROM step_rows)'
    last_edits='DELETE FROM edits WHERE first_step = (SELECT max(first_step) FROM edits)'
    for whole in "$ROOT/tests/formats/v1.irstep" crashed.irstep; do
        for loss in "$last_step" "$last_edits" "$last_step; $last_edits" \
            'DELETE FROM step_rows; DELETE FROM edits; DELETE FROM frame_rows; DELETE FROM findings'; do
            cat "$whole" >run.irstep
            sqlite3 run.irstep "$loss"
            refused 'the recording is damaged: it has lost its last steps'
        done
    done
}

@test "the views need no trusted schema, and say what those of format 1 said" {
    record_input legalize-rolled-back
    sqlite3 run.irstep "UPDATE names SET text = 'a\"b\\c' || char(9) WHERE text = 'faulty-convert'"
    cp run.irstep old.irstep
    sqlite3 "$ROOT/tests/formats/v1.irstep" \
        "SELECT 'DROP VIEW ' || name || '; ' || sql || ';' FROM sqlite_schema WHERE type = 'view'" |
        sqlite3 old.irstep
    for view in steps frames rules attempts; do
        columns=$(sqlite3 old.irstep "SELECT group_concat(name) FROM pragma_table_info('$view')")
        run -0 sqlite3 -quote run.irstep "PRAGMA trusted_schema = OFF; SELECT $columns FROM $view"
        same "$output" "$(sqlite3 -quote old.irstep "SELECT * FROM $view")"
    done
}

@test "a finding of a later irstep is shown under its own word" {
    sqlite3 run.irstep "UPDATE findings SET kind = 'novelty'"
    contains "$(irstep why run.irstep)" '[novelty]'
}

@test "an empty file, text and another program's database are no recordings" {
    : >run.irstep
    refused 'not an irstep recording'
    sqlite3 run.irstep 'CREATE TABLE other(x)'
    refused 'not an irstep recording'
    cp "$ROOT/examples/tour.mlir" run.irstep
    refused 'not an irstep recording'
}

@test "damaged IR is refused, never shown" {
    for damage in 'DELETE FROM edits' 'DELETE FROM terms' 'DROP TABLE step_rows' \
        'UPDATE step_rows SET frame = 9999' 'UPDATE frame_rows SET parent = frame' \
        "UPDATE edits SET data = CAST(substr(data, 1, 40) || 'x' || substr(data, 42) AS BLOB)"; do
        cp "$ROOT/tests/formats/v1.irstep" run.irstep
        sqlite3 run.irstep "$damage"
        run -2 --separate-stderr irstep show run.irstep 1
        same "$output" ''
        contains "${stderr:?}" 'run.irstep: the recording is damaged'
    done
}

@test "views and triggers in a recording are never run" {
    sqlite3 run.irstep "CREATE TRIGGER t AFTER INSERT ON bookmarks BEGIN DELETE FROM edits; END"
    irstep replay --batch -ex 'note mine' run.irstep
    contains "$(irstep show run.irstep 0)" @order_total
    sqlite3 run.irstep "DROP TABLE meta; CREATE VIEW meta(key, value) AS WITH RECURSIVE
        endless(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) SELECT n, n FROM endless"
    refused 'the recording is damaged'
}

@test "opening a recording does not run its command" {
    sqlite3 run.irstep "UPDATE meta SET value = 'touch $PWD/ran' WHERE key = 'command'"
    irstep replay --batch -ex 'goto last' -ex 'why all' run.irstep
    irstep why run.irstep
    [ ! -e ran ]
}
