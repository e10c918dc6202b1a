<#
Registers Task Scheduler tasks for the account that runs this. Running it again replaces them.

On the server, as an administrator:
    powershell -ExecutionPolicy Bypass -File .\windows-tasks.ps1 -Server C:\experience\Scripts\experience-base.exe -Backups D:\Backups
On an agent's machine, as an administrator, after `experience-client connect`:
    powershell -ExecutionPolicy Bypass -File .\windows-tasks.ps1 -Client C:\UFO\.venv\Scripts\experience-client.exe -Logs C:\UFO\logs

Windows' default policy runs no script. -ExecutionPolicy sets another for that one command only.
#>
param(
    [Parameter(Mandatory, ParameterSetName = 'Server')] [string] $Server,
    [Parameter(Mandatory, ParameterSetName = 'Server')] [string] $Backups,
    [Parameter(ParameterSetName = 'Server')] [string] $Bind = '127.0.0.1:8000',
    [Parameter(Mandatory, ParameterSetName = 'Client')] [string] $Client,
    [Parameter(Mandatory, ParameterSetName = 'Client')] [string] $Logs
)
$ErrorActionPreference = 'Stop'

function Get-Quoted([string] $Path) {
    $full = (Resolve-Path -LiteralPath $Path).ProviderPath
    # A backslash before the closing quote would escape it.
    '"' + ($full -replace '\\$', '\\') + '"'
}

function Add-Task([string] $Name, [string] $Command, $Trigger) {
    $log = Join-Path $env:LOCALAPPDATA "$Name.log"
    $task = @{
        TaskName  = $Name
        Action    = New-ScheduledTaskAction -Execute 'cmd.exe' -Argument "/s /c `"$Command >> `"$log`" 2>&1`""
        Trigger   = $Trigger
        # S4U runs with nobody logged in and stores no password, but cannot reach network shares.
        Principal = New-ScheduledTaskPrincipal -UserId "$env:USERDOMAIN\$env:USERNAME" -LogonType S4U
        # By default a task is stopped after three days, and on battery.
        Settings  = New-ScheduledTaskSettingsSet -ExecutionTimeLimit ([TimeSpan]::Zero) -Priority 5 `
            -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries -StartWhenAvailable -MultipleInstances IgnoreNew
    }
    Register-ScheduledTask @task -Force | Out-Null
    Write-Output "Registered $Name. Its output goes to $log"
}

# Starts it now and after a restart, and again within five minutes if it has stopped.
$always = @(
    New-ScheduledTaskTrigger -AtStartup
    New-ScheduledTaskTrigger -Once -At (Get-Date).AddSeconds(15) -RepetitionInterval (New-TimeSpan -Minutes 5)
)

if ($Server) {
    [IO.Directory]::CreateDirectory($ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Backups)) |
        Out-Null
    $nightly = New-ScheduledTaskTrigger -Daily -At '02:30'
    Add-Task 'experience-base' "$(Get-Quoted $Server) serve --bind $Bind" $always
    Add-Task 'experience-backup' "$(Get-Quoted $Server) backup $(Get-Quoted $Backups) --keep 14" $nightly
} else {
    Add-Task 'experience-push' "$(Get-Quoted $Client) push $(Get-Quoted $Logs) --watch" $always
}
