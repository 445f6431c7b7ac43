-- :TaquinSolve [SECONDS] solves the board under the cursor, and shows each shorter solution beneath it.
local namespace = vim.api.nvim_create_namespace("taquin")
local client, search

local function read_row(number)
  local line = number >= 1 and vim.fn.getline(number) or ""
  if line:find("%a") or not line:find("[%d_]") then return nil end
  local row = {}
  for cell in line:gmatch("[%d_]+") do table.insert(row, tonumber(cell) or 0) end
  return row
end

-- The lines of numbers around the cursor, with 0 or _ for the blank, and the last of those lines.
local function board_under_cursor()
  local first, board = vim.fn.line("."), {}
  while read_row(first) and read_row(first - 1) do first = first - 1 end
  while read_row(first + #board) do table.insert(board, read_row(first + #board)) end
  return board, first + #board - 1
end

local function show(id, text, highlight)
  if not search or id ~= search.id or not vim.api.nvim_buf_is_loaded(search.buffer) then return end
  local line = math.min(search.line, vim.api.nvim_buf_line_count(search.buffer)) - 1
  vim.api.nvim_buf_set_extmark(search.buffer, namespace, line, 0, { id = 1, virt_lines = { { { text, highlight } } } })
end

local function describe(solution)
  local quality = solution.optimal and "optimal" or "at least " .. solution.lower_bound
  return ("%d moves (%s): %s"):format(solution.length, quality, solution.moves)
end

local function connect()
  return vim.lsp.get_client_by_id(vim.lsp.start_client({
    name = "taquin",
    cmd = { "taquin", "stdio" },
    handlers = { ["solve/solution"] = function(_, solution) show(solution.id, describe(solution), "Comment") end },
    on_exit = function() client, search = nil, nil end,
  }))
end

vim.api.nvim_create_user_command("TaquinSolve", function(command)
  local board, line = board_under_cursor()
  if #board == 0 then return vim.notify("taquin: there is no board under the cursor", vim.log.levels.WARN) end
  client = client or connect()
  if not client then return end
  if search then client.rpc.notify("$/cancelRequest", { id = search.id }) end
  local this = { buffer = vim.api.nvim_get_current_buf(), line = line }
  local params = { board = board, stream = true, time_limit = tonumber(command.args) }
  this.id = select(2, client.rpc.request("solve", params, function(err, solution)
    show(this.id, err and err.message or describe(solution), err and "ErrorMsg" or "String")
  end))
  search = this
end, { nargs = "?", desc = "Solve the sliding-tile board under the cursor" })
