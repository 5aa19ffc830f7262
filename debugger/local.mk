include debugger/live/local.mk
