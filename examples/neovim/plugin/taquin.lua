-- Starts taquin's language server for files named *.taquin. Neovim's own client does the rest.
local server = { name = "taquin", cmd = { "taquin", "stdio" } }

vim.filetype.add({ extension = { taquin = "taquin" } })
vim.api.nvim_create_autocmd("FileType", {
  pattern = "taquin",
  callback = function(event)
    vim.lsp.start(server, { bufnr = event.buf })
    vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
  end,
})

-- :TaquinSolve [SECONDS] works in any file. It sends the lines of numbers at the cursor as text, and shows each shorter
-- solution beneath it. They come through `partialResultToken`, since Neovim keeps the request's id to itself.
local namespace = vim.api.nvim_create_namespace("taquin")
local search

local function show(this, text, highlight)
  if this ~= search or not vim.api.nvim_buf_is_loaded(this.buffer) then return end
  local line = math.min(this.line, vim.api.nvim_buf_line_count(this.buffer)) - 1
  vim.api.nvim_buf_set_extmark(this.buffer, namespace, line, 0, { id = 1, virt_lines = { { { text, highlight } } } })
end

local function describe(solution)
  local quality = solution.optimal and "optimal" or "at least " .. solution.lower_bound
  local moves = type(solution.moves) == "table" and table.concat(solution.moves, " ") or solution.moves
  return ("%d moves (%s): %s"):format(solution.length, quality, moves)
end

vim.api.nvim_create_autocmd("LspProgress", {
  callback = function(event)
    local progress = event.data.params
    if search and progress.token == search.token then show(search, describe(progress.value), "Comment") end
  end,
})

vim.api.nvim_create_user_command("TaquinSolve", function(command)
  local function has_tiles(line) return vim.fn.getline(line):find("[%d_]") and not vim.fn.getline(line):find("%a") end
  local first, last = vim.fn.line("."), vim.fn.line(".")
  if not has_tiles(first) then return vim.notify("taquin: there is no board under the cursor", vim.log.levels.WARN) end
  while has_tiles(first - 1) do first = first - 1 end
  while has_tiles(last + 1) do last = last + 1 end

  local client = vim.lsp.get_client_by_id(vim.lsp.start(server, { attach = false }) or 0)
  if not client then return end
  if search then client:notify("window/workDoneProgress/cancel", { token = search.token .. "-work" }) end
  local this = { buffer = vim.api.nvim_get_current_buf(), line = last, token = "taquin-" .. vim.uv.hrtime() }
  search = this
  client:request("solve", {
    board = table.concat(vim.fn.getline(first, last), "\n"),
    time_limit = tonumber(command.args),
    partialResultToken = this.token,
    workDoneToken = this.token .. "-work",
  }, function(err, solution) show(this, err and err.message or describe(solution), err and "ErrorMsg" or "String") end)
end, { nargs = "?", desc = "Solve the sliding-tile board under the cursor" })
