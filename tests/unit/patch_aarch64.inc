/* The samples of test_patch.c. A far patch moves two instructions, and a near one the first. */
// clang-format off
"before: .quad 0x1111222283334444, 0x5555666677778888\n"
"negate: neg x0, x0; ret\n"

"sample plain, 1, 1; add x0, x0, 3; lsl x0, x0, 1; ret; done\n"
"sample frame, 1, 1; stp x29, x30, [sp, -16]!; mov x29, sp; bl negate; ldp x29, x30, [sp], 16; ret; done\n"
"sample system, 1, 1; mrs x1, tpidr_el0; dmb ish; add x0, x0, x1; ret; done\n"
"sample two_instructions, 1, 1; add x0, x0, 1; ret; done\n"
"sample one_instruction, 1, 0; ret; done\n"

"sample adr_back, 1, 1; adr x1, before + 3; ldrb w1, [x1]; add x0, x0, x1; ret; done\n"
"sample adr_on, 1, 1; adr x1, after + 9; ldrb w1, [x1]; add x0, x0, x1; ret; done\n"
"sample adrp_on, 1, 1; adrp x1, after; ldr x1, [x1, :lo12:after]; add x0, x0, x1; ret; done\n"
"sample ldr_x, 1, 1; ldr x1, before; add x0, x0, x1; ret; done\n"
"sample ldr_w, 1, 1; ldr w1, before; add x0, x0, x1; ret; done\n"
"sample ldrsw, 1, 1; ldrsw x1, before; add x0, x0, x1; ret; done\n"
"sample ldr_s, 1, 1; ldr s0, after; fmov x0, d0; ret; done\n"
"sample ldr_d, 1, 1; ldr d0, after; fmov x0, d0; ret; done\n"
"sample ldr_q, 1, 1; ldr q0, after; mov x0, v0.d[1]; ret; done\n"
"sample prfm, 1, 1; prfm pldl1keep, after; add x0, x0, 1; ret; done\n"

"sample b, 1, 0; b negate; done\n"
"sample b_second, 1, 1; add x0, x0, 1; b negate; done\n"
"sample bl_second, 1, 1; mov x9, x30; bl negate; add x0, x0, 7; ret x9; done\n"
"sample b_cond, 1, 1; cmp x0, 0; b.lt negate; add x0, x0, 7; ret; done\n"
"sample cbz, 1, 1; cbz x0, 1f; add x0, x0, 7; 1: sub x0, x0, 1; ret; done\n"
"sample cbnz, 1, 1; cbnz w0, negate; mov x0, 9; ret; done\n"
"sample tbz, 1, 1; tbz x0, 0, negate; tbnz x0, 63, 1f; add x0, x0, 7; 1: ret; done\n"
"sample br, 1, 1; adr x1, negate; br x1; done\n"

"sample sets_x17, 1, 1; mov x17, 5; ldr d0, after; fmov x1, d0; madd x0, x0, x17, x1; ret; done\n"
"sample sets_x16_and_x17, 1, 0; mov x16, 5; mov x17, 6; madd x0, x0, x16, x17; ret; done\n"

"sample landing_bti, 1, 1; hint 34; adr x1, after; ldr x0, [x1]; ret; done\n"
"sample landing_paciasp, 1, 1; hint 25; str x30, [sp, -16]!; bl negate; ldr x30, [sp], 16; hint 29; ret; done\n"
"sample landing_pacibsp, 1, 1; hint 27; str x30, [sp, -16]!; bl negate; ldr x30, [sp], 16; hint 31; ret; done\n"
"sample landing_and_return, 1, 0; hint 34; ret; done\n"

"sample loop_to_first, 0, 0; 1: subs x0, x0, 1; b.gt 1b; ret; done\n"
"sample loop_to_second, 1, 0; add x0, x0, 5; 1: subs x0, x0, 2; b.gt 1b; ret; done\n"
"sample blr, 0, 0; blr x1; ret; done\n"
"sample undefined, 0, 0; .inst 0; ret; done\n"
"sample paciasppc, 0, 0; .inst 0xdac1a3fe; ret; done\n"

".org sample_code + 65532\n"
"sample across_pages, 1, 1; add x0, x0, 1; lsl x0, x0, 2; ret; done\n"
"sample adrp_back, 1, 1; adrp x1, before; ldr x1, [x1, :lo12:before]; add x0, x0, x1; ret; done\n"
".balign 16\n"
"after: .quad 0x0123456789abcdef, 0x7edcba9876543210\n"
    // clang-format on
