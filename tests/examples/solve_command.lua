local function shown(cursor, ending)
  vim.fn.cursor(cursor, 1)
  vim.cmd("TaquinSolve 60")
  local namespace, text = vim.api.nvim_create_namespace("taquin"), ""
  vim.wait(60000, function()
    local mark = vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })[1]
    text = mark and (mark[2] + 1) .. ": " .. mark[4].virt_lines[1][1][1] or ""
    return text:find(ending)
  end, 5)
  io.stdout:write(text, "\n")
end
shown(3, "RR$")
shown(6, "twice")
