/* The samples of test_patch.c. A patch moves the instructions in the first five bytes. */
// clang-format off
"before: .quad 0x1111222283334444\n"
"negate: mov %rdi, %rax; neg %rax; ret\n"

"sample frame, 1, 1; push %rbp; mov %rsp, %rbp; lea 3(%rdi), %rax; pop %rbp; ret; done\n"
"sample endbr, 1, 1; endbr64; lea 3(%rdi), %rax; ret; done\n"
"sample load, 1, 1; mov before(%rip), %rax; add %rdi, %rax; ret; done\n"
"sample call, 1, 1; call negate; add $7, %rax; ret; done\n"
"sample jmp, 1, 1; inc %rdi; jmp negate; done\n"
"sample short_branch, 1, 1; test %rdi, %rdi; js 1f; add $7, %rdi; 1: mov %rdi, %rax; ret; done\n"
"sample padded, 1, 1; mov %edi, %eax; ret; done; int3; int3\n"
"sample unpadded, 0, 0; mov %edi, %eax; ret; done\n"
"sample loop, 0, 0; mov %rdi, %rax; 1: sub $2, %rax; jg 1b; ret; done\n"
"sample indirect_call, 0, 0; call *%rsi; add $7, %rax; ret; done\n"

".org sample_code + 4094\n"
"sample across_pages, 1, 1; lea 1(%rdi), %rax; shl $2, %rax; ret; done\n"
    // clang-format on
