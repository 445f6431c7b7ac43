-- Mends and solves a file of boards with the commands that a user has, and prints what Neovim shows.
local function wait(condition) assert(vim.wait(60000, condition, 5)) end
local function say(what, parts, separator) io.stdout:write(what, ": ", table.concat(parts, separator), "\n") end

wait(function() return #vim.diagnostic.get(0) == 2 end)
for _, fault in ipairs(vim.diagnostic.get(0)) do
  say(fault.code, vim.api.nvim_buf_get_text(0, fault.lnum, fault.col, fault.end_lnum, fault.end_col, {}), "/")
end

vim.cmd("1substitute/5 5/5 6/")
wait(function() return #vim.diagnostic.get(0) == 1 end)
vim.fn.cursor(4, 1)
vim.lsp.buf.code_action({ apply = true })
wait(function() return #vim.diagnostic.get(0) == 0 end)

local hints
wait(function()
  hints = vim.tbl_map(function(each)
    return each.inlay_hint.position.line + 1 .. ": " .. each.inlay_hint.label
  end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
  return #hints == 2
end)
say("hints", hints, "; ")

vim.lsp.buf.hover()
wait(function() return vim.b.lsp_floating_preview end)
say("hover", vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 2, 3, true))

vim.lsp.buf.code_action({ apply = true })
wait(function() return vim.fn.line("$") == 6 end)
say("end", vim.fn.getline(5, 6), "/")
